package dev.weir.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.engine.ResponseCapture;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The stream of a {@link BackedResponse}. After any failure the copy is given up, since an
 * application may catch that and end as if its body were whole.
 */
final class BackedStream extends ServletOutputStream {
  private interface Step {
    void run() throws IOException;
  }

  final ServletOutputStream target;
  private final BackedResponse response;
  private final ResponseCapture backup;

  BackedStream(ServletOutputStream target, BackedResponse response) {
    this.target = target;
    this.response = response;
    this.backup = response.backup();
  }

  private void pass(Step step) throws IOException {
    if (!response.beforeOutput()) {
      return;
    }
    try {
      step.run();
    } catch (IOException | RuntimeException e) {
      backup.giveUp();
      throw e;
    }
  }

  @Override
  public void write(int b) throws IOException {
    if (response.wantsBytes()) {
      backup.write(new byte[] {(byte) b}, 0, 1);
    }
    pass(() -> target.write(b));
  }

  /** Copies first: a non-blocking write may bring on the next, or the end, on another thread. */
  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (response.wantsBytes()) {
      Objects.checkFromIndexSize(offset, length, bytes.length);
      backup.write(bytes, offset, length);
    }
    pass(() -> target.write(bytes, offset, length));
  }

  /** Tomcat encodes this as ISO-8859-1, and Jetty in the response's charset. */
  @Override
  public void print(@Nullable String text) throws IOException {
    if (response.wantsBytes()) {
      byte[] bytes = String.valueOf(text).getBytes(ISO_8859_1);
      if (Arrays.equals(bytes, String.valueOf(text).getBytes(response.getCharacterEncoding()))) {
        backup.write(bytes, 0, bytes.length);
      } else {
        backup.giveUp(
            "ServletOutputStream.print was given text that containers encode differently");
      }
    }
    pass(() -> target.print(text));
  }

  @Override
  public void flush() throws IOException {
    pass(target::flush);
  }

  @Override
  public void close() throws IOException {
    pass(target::close);
    response.closed();
  }

  @Override
  public boolean isReady() {
    return target.isReady();
  }

  @Override
  public void setWriteListener(WriteListener listener) {
    response.goNonBlocking();
    target.setWriteListener(
        new WriteListener() {
          @Override
          public void onWritePossible() throws IOException {
            listener.onWritePossible();
          }

          @Override
          public void onError(Throwable thrown) {
            backup.giveUp();
            listener.onError(thrown);
          }
        });
  }
}
