package dev.weir.it.app;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;

/** Adds a header just before a small response is committed, as security frameworks do. */
final class LateHeader extends HttpServletResponseWrapper {
  private final String[] header;

  /** Takes {@code NAME:VALUE}. */
  LateHeader(HttpServletResponse response, String header) {
    super(response);
    this.header = header.split(":", 2);
  }

  void add() {
    if (!containsHeader(header[0])) {
      setHeader(header[0], header[1]);
    }
  }

  @Override
  public void setContentLength(int length) {}

  @Override
  public void setContentLengthLong(long length) {}

  @Override
  public void flushBuffer() throws IOException {
    add();
    super.flushBuffer();
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    ServletOutputStream target = super.getOutputStream();
    return new ServletOutputStream() {
      @Override
      public void write(int b) throws IOException {
        target.write(b);
      }

      @Override
      public void close() throws IOException {
        add();
        target.close();
      }

      @Override
      public boolean isReady() {
        return true;
      }

      @Override
      public void setWriteListener(WriteListener listener) {
        throw new UnsupportedOperationException();
      }
    };
  }
}
