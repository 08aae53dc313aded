package dev.weir.benchmarks.filter;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code GET /api/orders/42}, reused for each client as a container reuses its requests. */
final class FakeRequest extends HttpServletRequestWrapper {
  private static final String PATH = "/api/orders/42";

  private final @Nullable String clientHeader;
  private final Map<String, Object> attributes = new HashMap<>();
  private String client = "";

  FakeRequest(@Nullable String clientHeader) {
    super(FakeContainer.nothing(HttpServletRequest.class));
    this.clientHeader = clientHeader;
  }

  void recycle(String client) {
    this.client = client;
    attributes.clear();
  }

  @Override
  public String getRemoteAddr() {
    return clientHeader == null ? client : "10.3.0.1";
  }

  @Override
  public @Nullable String getHeader(String name) {
    return name.equalsIgnoreCase(clientHeader) ? client : null;
  }

  @Override
  public Enumeration<String> getHeaders(String name) {
    String value = getHeader(name);
    return value == null ? Collections.emptyEnumeration() : Collections.enumeration(List.of(value));
  }

  @Override
  public @Nullable Object getAttribute(String name) {
    return attributes.get(name);
  }

  @Override
  public void setAttribute(String name, Object value) {
    attributes.put(name, value);
  }

  @Override
  public DispatcherType getDispatcherType() {
    return DispatcherType.REQUEST;
  }

  @Override
  public boolean isAsyncStarted() {
    return false;
  }

  @Override
  public String getMethod() {
    return "GET";
  }

  @Override
  public String getRequestURI() {
    return PATH;
  }

  @Override
  public String getContextPath() {
    return "";
  }

  @Override
  public String getServletPath() {
    return PATH;
  }

  @Override
  public @Nullable String getPathInfo() {
    return null;
  }
}
