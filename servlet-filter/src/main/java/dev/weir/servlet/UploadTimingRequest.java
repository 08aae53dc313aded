package dev.weir.servlet;

import dev.weir.servlet.support.AsyncRequestWrapper;
import dev.weir.spi.Exchange;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.util.Collection;
import java.util.Enumeration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The request of a {@link WatchedResponse}. It tells when the application waits for the upload, or
 * a slow sender could open a breaker for everyone.
 */
final class UploadTimingRequest extends AsyncRequestWrapper {
  private interface Read<T extends @Nullable Object, E extends Exception> {
    T run() throws E;
  }

  private final Exchange exchange;
  private @Nullable TimedStream stream;
  private @Nullable BufferedReader reader;
  private volatile boolean isNonBlocking;

  UploadTimingRequest(HttpServletRequest request, WatchedResponse response, Exchange exchange) {
    super(request, response);
    this.exchange = exchange;
  }

  private void blocks(boolean isWaiting) {
    if (!isNonBlocking) {
      exchange.awaitsUpload(isWaiting);
    }
  }

  private <T extends @Nullable Object, E extends Exception> T upload(Read<T, E> read) throws E {
    blocks(true);
    try {
      return read.run();
    } finally {
      blocks(false);
    }
  }

  @Override
  public @Nullable String getParameter(String name) {
    return upload(() -> super.getParameter(name));
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    return upload(() -> super.getParameterValues(name));
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return upload(() -> super.getParameterNames());
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    return upload(() -> super.getParameterMap());
  }

  @Override
  public Collection<Part> getParts() throws IOException, ServletException {
    blocks(true);
    try {
      return super.getParts();
    } finally {
      blocks(false);
    }
  }

  @Override
  public @Nullable Part getPart(String name) throws IOException, ServletException {
    blocks(true);
    try {
      return super.getPart(name);
    } finally {
      blocks(false);
    }
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (reader == null) {
      reader =
          new BufferedReader(
              new FilterReader(super.getReader()) {
                @Override
                public int read(char[] text, int offset, int length) throws IOException {
                  return upload(() -> in.read(text, offset, length));
                }
              });
    }
    return reader;
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    if (stream == null) {
      stream = new TimedStream(super.getInputStream());
    }
    return stream;
  }

  private final class TimedStream extends ServletInputStream {
    private final ServletInputStream source;

    TimedStream(ServletInputStream source) {
      this.source = source;
    }

    @Override
    public int read() throws IOException {
      return upload(source::read);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return upload(() -> source.read(bytes, offset, length));
    }

    @Override
    public int available() throws IOException {
      return source.available();
    }

    @Override
    public boolean isFinished() {
      return source.isFinished();
    }

    /** Servlet 6.1 asks before it reads into a buffer, and Jetty's blocking stream may say no. */
    @Override
    public boolean isReady() {
      return !isNonBlocking || source.isReady();
    }

    @Override
    public void close() throws IOException {
      source.close();
    }

    /** No read blocks from now on, and the time between the listener's calls is the caller's. */
    @Override
    public void setReadListener(ReadListener listener) {
      isNonBlocking = true;
      exchange.awaitsUpload(true);
      source.setReadListener(
          new ReadListener() {
            @Override
            public void onDataAvailable() throws IOException {
              exchange.awaitsUpload(false);
              try {
                listener.onDataAvailable();
              } finally {
                exchange.awaitsUpload(true);
              }
            }

            @Override
            public void onAllDataRead() throws IOException {
              exchange.awaitsUpload(false);
              listener.onAllDataRead();
            }

            @Override
            public void onError(Throwable thrown) {
              exchange.awaitsUpload(false);
              listener.onError(thrown);
            }
          });
    }
  }
}
