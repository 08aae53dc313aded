package dev.weir.benchmarks.filter;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpSession;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One request, reused for each client as a container reuses its requests. */
final class FakeRequest extends HttpServletRequestWrapper {
  private static final ServletContext CONTEXT = new FakeContainer().getServletContext();

  String path = "/api/orders/42";

  /** The header that tells clients apart, or null if their address or the body does. */
  @Nullable String clientHeader;

  /** The attribute {@code plan}. */
  @Nullable String plan;

  private final List<Map.Entry<String, String>> headers = new ArrayList<>();
  private final Map<String, Object> attributes = new HashMap<>();
  private @Nullable Upload body;
  private String client = "";

  FakeRequest() {
    super(FakeContainer.nothing(HttpServletRequest.class));
  }

  /** So that Weir takes this for the container's own request, and looks no further. */
  @Override
  public @Nullable ServletRequest getRequest() {
    return null;
  }

  @Override
  public String getProtocol() {
    return "HTTP/1.1";
  }

  @Override
  public long getContentLengthLong() {
    return body == null ? -1 : body.bytes.length;
  }

  void add(String header, String value) {
    headers.add(Map.entry(header, value));
  }

  void post(Upload body) {
    this.body = body;
    add("Content-Type", body.type);
    add("Content-Length", Integer.toString(body.bytes.length));
  }

  void recycle(String client) {
    this.client = client;
    attributes.clear();
    if (plan != null) {
      attributes.put("plan", plan);
    }
    if (body != null) {
      body.rewindFor(client);
    }
  }

  @Override
  public String getRemoteAddr() {
    return clientHeader == null && body == null ? client : "10.3.0.1";
  }

  /** Looks at one after the other, as Tomcat does. */
  @Override
  public @Nullable String getHeader(String name) {
    for (int i = 0; i < headers.size(); i++) {
      if (name.equalsIgnoreCase(headers.get(i).getKey())) {
        return headers.get(i).getValue();
      }
    }
    return name.equalsIgnoreCase(clientHeader) ? client : null;
  }

  @Override
  public Enumeration<String> getHeaderNames() {
    return Collections.enumeration(Lists.transform(headers, Map.Entry::getKey));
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
    return body == null ? "GET" : "POST";
  }

  @Override
  public String getRequestURI() {
    return path;
  }

  @Override
  public String getContextPath() {
    return "";
  }

  @Override
  public String getServletPath() {
    return path;
  }

  @Override
  public @Nullable String getPathInfo() {
    return null;
  }

  @Override
  public @Nullable String getQueryString() {
    return null;
  }

  @Override
  public String getServerName() {
    return "localhost";
  }

  @Override
  public StringBuffer getRequestURL() {
    return new StringBuffer("http://localhost").append(path);
  }

  @Override
  public ServletContext getServletContext() {
    return CONTEXT;
  }

  @Override
  public Cookie @Nullable [] getCookies() {
    return null;
  }

  @Override
  public @Nullable Principal getUserPrincipal() {
    return null;
  }

  @Override
  public @Nullable HttpSession getSession(boolean create) {
    return null;
  }

  @Override
  public @Nullable String getCharacterEncoding() {
    return null;
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    return null;
  }

  @Override
  public ServletInputStream getInputStream() {
    return requireNonNull(body);
  }
}
