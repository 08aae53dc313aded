package dev.weir.servlet;

import dev.weir.spi.Exchange;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.util.Collection;
import java.util.Enumeration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells the exchange when the application waits for the request's parameters or body, and when it
 * cannot read them. Both are the caller's doing, whatever the application then throws or answers.
 */
final class WatchedInputRequest extends HttpServletRequestWrapper {
  /** Tomcat 10.1 sets this where others throw. */
  private static final String PARSE_FAILED = "org.apache.catalina.parameter_parse_failed";

  /** The container's reader has a buffer already. */
  private static final int READER_CHARS = 256;

  private interface Read<T extends @Nullable Object, E extends Exception> {
    T run() throws E;
  }

  private final Exchange exchange;
  private @Nullable TimedStream stream;
  private @Nullable BufferedReader reader;
  private volatile boolean isNonBlocking;

  private WatchedInputRequest(HttpServletRequest request, Exchange exchange) {
    super(request);
    this.exchange = exchange;
  }

  /** The same request if it is watched already, or has nothing that could be slow or malformed. */
  static HttpServletRequest around(HttpServletRequest request, Exchange exchange) {
    boolean hasInput =
        request.getQueryString() != null
            || !request.getMethod().equals("GET")
            || request.getContentType() != null
            || request.getContentLengthLong() > 0
            || request.getHeader("Transfer-Encoding") != null;
    return hasInput && !isWatched(request, exchange)
        ? new WatchedInputRequest(request, exchange)
        : request;
  }

  private static boolean isWatched(ServletRequest request, Exchange exchange) {
    ServletRequest layer = request;
    for (; layer instanceof ServletRequestWrapper wrapper; layer = wrapper.getRequest()) {
      if (layer instanceof WatchedInputRequest watched && watched.exchange == exchange) {
        return true;
      }
    }
    return false;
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
    } catch (Exception e) {
      exchange.blameCaller();
      throw e;
    } finally {
      blocks(false);
    }
  }

  private <T extends @Nullable Object> T parameters(Read<T, RuntimeException> read) {
    T found = upload(read);
    if (getAttribute(PARSE_FAILED) != null) {
      exchange.blameCaller();
    }
    return found;
  }

  @Override
  public @Nullable String getParameter(String name) {
    return parameters(() -> super.getParameter(name));
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    return parameters(() -> super.getParameterValues(name));
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return parameters(() -> super.getParameterNames());
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    return parameters(() -> super.getParameterMap());
  }

  @Override
  public Collection<Part> getParts() throws IOException, ServletException {
    blocks(true);
    try {
      return super.getParts();
    } catch (IOException | ServletException | RuntimeException e) {
      exchange.blameCaller();
      throw e;
    } finally {
      blocks(false);
    }
  }

  @Override
  public @Nullable Part getPart(String name) throws IOException, ServletException {
    blocks(true);
    try {
      return super.getPart(name);
    } catch (IOException | ServletException | RuntimeException e) {
      exchange.blameCaller();
      throw e;
    } finally {
      blocks(false);
    }
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (reader == null) {
      reader =
          new BufferedReader(
              new FilterReader(ownReader()) {
                @Override
                public int read(char[] text, int offset, int length) throws IOException {
                  return upload(() -> in.read(text, offset, length));
                }
              },
              READER_CHARS);
    }
    return reader;
  }

  private BufferedReader ownReader() throws IOException {
    try {
      return super.getReader();
    } catch (IOException | IllegalArgumentException e) { // for a charset that is not known
      exchange.blameCaller();
      throw e;
    }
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
            /** The container hands the listener's own exceptions back to it. */
            private volatile boolean hasListenerThrown;

            @Override
            public void onDataAvailable() throws IOException {
              exchange.awaitsUpload(false);
              try {
                listener.onDataAvailable();
              } catch (Throwable e) {
                hasListenerThrown = true;
                throw e;
              }
              exchange.awaitsUpload(!source.isFinished());
            }

            @Override
            public void onAllDataRead() throws IOException {
              exchange.awaitsUpload(false);
              try {
                listener.onAllDataRead();
              } catch (Throwable e) {
                hasListenerThrown = true;
                throw e;
              }
            }

            @Override
            public void onError(Throwable thrown) {
              exchange.awaitsUpload(false);
              if (!hasListenerThrown) {
                exchange.blameCaller();
              }
              listener.onError(thrown);
            }
          });
    }
  }
}
