package dev.weir.servlet.support;

import dev.weir.body.BufferedBody;
import dev.weir.http.Request;
import dev.weir.spi.RequestWithBody;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.security.Principal;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A servlet request as Weir's rules see it. One is made for every request, so it copies nothing and
 * asks the container only when a rule does.
 */
public final class ServletRequestView implements RequestWithBody {
  private final ServletResponse response;
  private HttpServletRequest request;

  /** Null until a rule asks about the body. */
  private @Nullable ServletBody body;

  /** Takes the response that a no-argument {@code startAsync()} is to go on with. */
  public ServletRequestView(HttpServletRequest request, ServletResponse response) {
    this.request = request;
    this.response = response;
  }

  /** The request to pass on, which has its whole body even if a rule has read that. */
  public HttpServletRequest request() {
    if ((body != null || request.getDispatcherType() != DispatcherType.REQUEST)
        && request.getAttribute(BufferedBody.ATTRIBUTE) instanceof BufferedBody buffered) {
      request = ContainerBody.wrap(request, response, buffered);
    }
    return request;
  }

  @SuppressWarnings("ReferenceEquality")
  private ServletBody body() {
    if (body == null || body.request != request) {
      body = new ServletBody(request);
    }
    return body;
  }

  @Override
  public InputStream openBody() throws IOException {
    return body().open();
  }

  /** The application gets the body from the container or from {@link #request()}. */
  @Override
  public void restoreBody(InputStream whole) {
    body().restore((BufferedBody) request.getAttribute(BufferedBody.ATTRIBUTE));
  }

  @Override
  public long plainBodyLength() {
    return ServletRequests.plainBodyLength(request);
  }

  @Override
  public @Nullable String bodyCharset() {
    return body().charset();
  }

  @Override
  public List<String> parameterValues(String name) {
    return body().parameterValues(name);
  }

  @Override
  public String method() {
    return request.getMethod();
  }

  /** What the container maps by: decoded, without {@code ;parameters} and dot segments. */
  @Override
  public String path() {
    try {
      String rest = request.getPathInfo();
      return rest == null ? request.getServletPath() : request.getServletPath() + rest;
    } catch (IllegalArgumentException e) {
      // Jetty, told to let an ambiguous URI in, leaves it to the application to decode.
      String whole = Request.canonicalPath(request.getRequestURI());
      String context = Request.canonicalPath(contextPath());
      return context.length() > 1 && whole.startsWith(context)
          ? whole.substring(context.length())
          : whole;
    }
  }

  @Override
  public @Nullable String welcomeDirectory() {
    // Tomcat maps a directory straight to its welcome file.
    if (request.getDispatcherType() != DispatcherType.REQUEST
        || !asksForDirectory(request.getRequestURI())) {
      return null;
    }
    String path = path();
    return path.endsWith("/") ? null : path.substring(0, path.lastIndexOf('/') + 1);
  }

  private static boolean asksForDirectory(String uri) {
    int last = uri.lastIndexOf('/') + 1;
    return last == uri.length() || uri.charAt(last) == ';';
  }

  @Override
  public String contextPath() {
    return request.getServletContext().getContextPath();
  }

  @Override
  public @Nullable String query() {
    return request.getQueryString();
  }

  @Override
  public String host() {
    return Objects.requireNonNullElse(request.getServerName(), "");
  }

  @Override
  public String url() {
    return ServletRequests.sentUrl(request);
  }

  @Override
  public @Nullable String sentQuery() {
    return ServletRequests.sentQuery(request);
  }

  @Override
  public @Nullable X509Certificate certificate() {
    return ServletRequests.certificate(request);
  }

  @Override
  public Collection<String> headerNames() {
    return Collections.list(request.getHeaderNames());
  }

  @Override
  public String peer() {
    return Objects.requireNonNullElse(request.getRemoteAddr(), "");
  }

  @Override
  public @Nullable String header(String name) {
    return request.getHeader(name);
  }

  @Override
  public List<String> headers(String name) {
    Enumeration<String> lines = request.getHeaders(name);
    if (lines == null || !lines.hasMoreElements()) {
      return List.of();
    }
    String first = lines.nextElement();
    if (!lines.hasMoreElements()) { // as for nearly every request behind a proxy
      return Collections.singletonList(first);
    }
    List<String> all = Collections.list(lines);
    all.add(0, first);
    return Collections.unmodifiableList(all);
  }

  @Override
  public @Nullable String cookie(String name) {
    try {
      for (Cookie cookie : Objects.requireNonNullElse(request.getCookies(), new Cookie[0])) {
        if (cookie.getName().equals(name)) {
          return cookie.getValue();
        }
      }
      return null;
    } catch (RuntimeException e) {
      return null; // Containers throw for too many cookies, or malformed ones.
    }
  }

  @Override
  public @Nullable String user() {
    Principal principal = request.getUserPrincipal();
    return principal == null ? null : principal.getName();
  }

  @Override
  public boolean hasRole(String role) {
    return request.isUserInRole(role);
  }

  @Override
  public @Nullable String session() {
    return ServletRequests.sessionId(request);
  }

  @Override
  public @Nullable Object attribute(String name) {
    return request.getAttribute(name);
  }

  @Override
  public void setAttribute(String name, Object value) {
    request.setAttribute(name, value);
  }

  @Override
  public <T> @Nullable T unwrap(Class<T> type) {
    HttpServletRequest whole = request();
    return type.isInstance(whole) ? type.cast(whole) : null;
  }
}
