package dev.weir.benchmarks.filter;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps what it is given, so that the compiler cannot drop the work of making it. */
final class FakeResponse extends HttpServletResponseWrapper {
  private final String[] headerNames = new String[16];
  private final String[] headerValues = new String[16];
  private final Body body = new Body();
  private int headers;
  private int status = SC_OK;

  FakeResponse() {
    super(FakeContainer.nothing(HttpServletResponse.class));
  }

  /** So that Weir takes this for the container's own response, and looks no further. */
  @Override
  public @Nullable ServletResponse getResponse() {
    return null;
  }

  /** Whether a header, in either style, gives this as the permits that are left. */
  boolean reportsRemaining(long permits) {
    var either = Pattern.compile("(.*;r=)?" + permits + "(;.*)?");
    return Arrays.stream(headerValues, 0, headers).anyMatch(either.asMatchPredicate());
  }

  @Override
  public void reset() {
    status = SC_OK;
    headers = 0;
    body.size = 0;
  }

  @Override
  public void setHeader(String name, String value) {
    addHeader(name, value);
  }

  @Override
  public void addHeader(String name, String value) {
    headerNames[headers] = name;
    headerValues[headers++] = value;
  }

  @Override
  public boolean containsHeader(String name) {
    return getHeader(name) != null;
  }

  @Override
  public @Nullable String getHeader(String name) {
    for (int i = 0; i < headers; i++) {
      if (headerNames[i].equalsIgnoreCase(name)) {
        return headerValues[i];
      }
    }
    return null;
  }

  @Override
  public Collection<String> getHeaders(String name) {
    String value = getHeader(name);
    return value == null ? List.of() : List.of(value);
  }

  @Override
  public Collection<String> getHeaderNames() {
    return List.of(Arrays.copyOf(headerNames, headers));
  }

  @Override
  public @Nullable String getContentType() {
    return getHeader("Content-Type");
  }

  @Override
  public String getCharacterEncoding() {
    return "ISO-8859-1";
  }

  @Override
  public void setContentType(String type) {
    setHeader("Content-Type", type);
  }

  @Override
  public void setContentLength(int length) {}

  @Override
  public void setStatus(int status) {
    this.status = status;
  }

  @Override
  public int getStatus() {
    return status;
  }

  @Override
  public boolean isCommitted() {
    return false;
  }

  @Override
  public ServletOutputStream getOutputStream() {
    return body;
  }

  private static final class Body extends ServletOutputStream {
    private final byte[] buffer = new byte[8192];
    private int size;

    @Override
    public void write(int b) {
      buffer[size++] = (byte) b;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      System.arraycopy(bytes, offset, buffer, size, length);
      size += length;
    }

    @Override
    public boolean isReady() {
      return true;
    }

    @Override
    public void setWriteListener(WriteListener listener) {
      throw new UnsupportedOperationException();
    }
  }
}
