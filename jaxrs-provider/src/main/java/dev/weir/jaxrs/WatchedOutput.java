package dev.weir.jaxrs;

import java.io.IOException;
import java.io.OutputStream;

/** A stream that has each call on another go through {@link #watch}. */
abstract class WatchedOutput extends OutputStream {
  interface Call {
    void run() throws IOException;
  }

  private final OutputStream out;

  WatchedOutput(OutputStream out) {
    this.out = out;
  }

  abstract void watch(Call call) throws IOException;

  @Override
  public void write(int b) throws IOException {
    watch(() -> out.write(b));
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    watch(() -> out.write(bytes, offset, length));
  }

  @Override
  public void flush() throws IOException {
    watch(out::flush);
  }

  @Override
  public void close() throws IOException {
    watch(out::close);
  }
}
