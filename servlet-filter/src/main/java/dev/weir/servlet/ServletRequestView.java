package dev.weir.servlet;

import dev.weir.body.BodyFields;
import dev.weir.body.Content;
import dev.weir.http.Dispatches;
import dev.weir.http.Fields;
import dev.weir.http.RawPath;
import dev.weir.http.Request;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.security.Principal;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A servlet request as Weir's rules see it. */
final class ServletRequestView implements Request {
  private final ServletResponse response;
  private HttpServletRequest request;
  private boolean mayBeRead;

  /** Takes the response that a no-argument {@code startAsync()} is to go on with. */
  ServletRequestView(HttpServletRequest request, ServletResponse response) {
    this.request = request;
    this.response = response;
  }

  /** The request to pass on, which has its whole body even if a rule has read that. */
  HttpServletRequest request() {
    if ((mayBeRead || request.getDispatcherType() != DispatcherType.REQUEST)
        && request.getAttribute(Content.ATTRIBUTE) instanceof Content content) {
      request = ContainerBody.wrap(request, response, content);
    }
    return request;
  }

  @Override
  public Fields fields() {
    mayBeRead = true;
    return new BodyFields(this, new ServletInlet(request));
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
      String whole = RawPath.canonical(request.getRequestURI());
      String context = RawPath.canonical(contextPath());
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
    String url = request.getRequestURL().toString();
    Dispatches.Target first = firstTarget();
    return first == null ? url : first.url(url, request.getRequestURI());
  }

  @Override
  public @Nullable String sentQuery() {
    Dispatches.Target first = firstTarget();
    return first == null ? query() : first.query();
  }

  private Dispatches.@Nullable Target firstTarget() {
    DispatcherType type = request.getDispatcherType();
    return type == DispatcherType.REQUEST
        ? null
        : Dispatches.first(request::getAttribute, type == DispatcherType.ASYNC);
  }

  @Override
  public @Nullable X509Certificate certificate() {
    return request.getAttribute("jakarta.servlet.request.X509Certificate")
                instanceof X509Certificate[] chain
            && chain.length > 0
        ? chain[0]
        : null;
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
    return lines == null ? List.of() : Collections.list(lines);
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
    HttpSession session = request.getSession(false);
    return session == null ? null : session.getId();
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
