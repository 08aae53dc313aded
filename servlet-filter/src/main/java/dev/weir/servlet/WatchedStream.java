package dev.weir.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.servlet.WatchedResponse.Step;
import dev.weir.spi.ResponseListener;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The stream of a {@link WatchedResponse}. */
final class WatchedStream extends ServletOutputStream {
  final ServletOutputStream target;
  private final WatchedResponse response;
  private final ResponseListener listener;
  private final OutputStream watched;

  WatchedStream(ServletOutputStream target, WatchedResponse response) {
    this.target = target;
    this.response = response;
    this.listener = response.listener;
    this.watched = listener.copy(listener.watch(target));
  }

  /**
   * For a step of the container's that cannot be split: a watched stream that takes the step once
   * it has been given so many bytes, or is flushed.
   */
  static OutputStream inOneStep(ResponseListener listener, int bytes, Step step) {
    var last =
        new OutputStream() {
          private int left = bytes;

          @Override
          public void write(int b) throws IOException {
            write(new byte[1], 0, 1);
          }

          @Override
          public void write(byte[] part, int offset, int length) throws IOException {
            left -= length;
            if (left == 0) {
              step.run();
            }
          }

          @Override
          public void flush() throws IOException {
            step.run();
          }
        };
    return listener.copy(listener.watch(last));
  }

  private void writeInOneStep(byte[] bytes, int offset, int length, Step step) throws IOException {
    OutputStream out = inOneStep(listener, length, step);
    response.write(length == 0 ? out::flush : () -> out.write(bytes, offset, length));
  }

  @Override
  public void write(int b) throws IOException {
    response.write(() -> watched.write(b));
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (response.isNonBlocking) { // where each isReady allows one write only
      writeInOneStep(bytes, offset, length, () -> target.write(bytes, offset, length));
    } else {
      response.write(() -> watched.write(bytes, offset, length));
    }
  }

  /** Tomcat encodes this as ISO-8859-1, and Jetty in the response's charset. */
  @Override
  public void print(@Nullable String text) throws IOException {
    String printed = String.valueOf(text);
    byte[] bytes = printed.getBytes(ISO_8859_1);
    if (listener.isCopying()
        && !response.isClosed
        && !Arrays.equals(bytes, printed.getBytes(response.getCharacterEncoding()))) {
      listener.discardCopy(
          "ServletOutputStream.print was given text that containers encode differently");
    }
    if (!listener.isCopying()) {
      bytes = printed.getBytes(UTF_8); // Too few bytes would miss the last one.
    }
    writeInOneStep(bytes, 0, bytes.length, () -> target.print(text));
  }

  @Override
  public void flush() throws IOException {
    response.send(watched::flush);
  }

  @Override
  public void close() throws IOException {
    response.send(watched::close);
    response.isClosed = true;
  }

  @Override
  public boolean isReady() {
    return target.isReady();
  }

  @Override
  public void setWriteListener(WriteListener application) {
    response.isNonBlocking = true;
    target.setWriteListener(
        new WriteListener() {
          @Override
          public void onWritePossible() throws IOException {
            application.onWritePossible();
          }

          @Override
          public void onError(Throwable thrown) {
            listener.discardCopy(null);
            try {
              application.onError(thrown);
            } finally {
              if (thrown instanceof IOException failure) {
                response.onFailedWrite.accept(failure);
              }
            }
          }
        });
  }
}
