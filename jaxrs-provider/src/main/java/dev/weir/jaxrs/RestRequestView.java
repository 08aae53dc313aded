package dev.weir.jaxrs;

import dev.weir.http.Request;
import dev.weir.spi.RequestWithBody;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Cookie;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.security.Principal;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A JAX-RS request as Weir's rules see it. */
record RestRequestView(ContainerRequestContext request, ServerRequest server)
    implements RequestWithBody {

  /** This request through the object of a later filter, as some runtimes make one for each step. */
  RestRequestView on(ContainerRequestContext later) {
    return new RestRequestView(later, server);
  }

  @Override
  public String method() {
    return JerseyHead.method(request);
  }

  /** What the runtime matches by, which keeps dot segments and follows a filter's rewriting. */
  @Override
  public String path() {
    try {
      UriInfo uri = request.getUriInfo();
      String base = Request.decodedPath(uri.getBaseUri().getRawPath());
      String context = Request.decodedPath(contextPath());
      int from = base.startsWith(context) ? context.length() : 0;
      int to = Math.max(from, base.length() - (base.endsWith("/") ? 1 : 0));
      String rest = Request.decodedPath(uri.getPath(false));
      return base.substring(from, to) + (rest.startsWith("/") ? "" : "/") + rest;
    } catch (IllegalArgumentException e) {
      return Objects.requireNonNullElse(server.path(), "/"); // Not a URI, to the runtime.
    }
  }

  @Override
  public @Nullable String otherPath() {
    return server.path();
  }

  @Override
  public @Nullable String pathVariable(String name) {
    // CXF leaves ;parameters in, which would earn a fresh count each.
    String raw = request.getUriInfo().getPathParameters(false).getFirst(name);
    return raw == null ? null : Request.decodedPath(raw);
  }

  @Override
  public String contextPath() {
    return server.contextPath();
  }

  @Override
  public @Nullable String query() {
    return server.query(request);
  }

  @Override
  public String host() {
    return server.host(request);
  }

  @Override
  public String url() {
    return server.url(request);
  }

  @Override
  public @Nullable String sentQuery() {
    return server.sentQuery(request);
  }

  @Override
  public boolean knowsCertificate() {
    return server.showsCertificates() || url().startsWith("http:");
  }

  @Override
  public @Nullable X509Certificate certificate() {
    return server.certificate();
  }

  @Override
  public Collection<String> headerNames() {
    return request.getHeaders().keySet();
  }

  @Override
  public String peer() {
    String peer = server.peer();
    return peer != null ? peer : Objects.toString(request.getProperty(JerseyAddresses.PEER), "");
  }

  @Override
  public boolean knowsPeer() {
    return server.peer() != null || request.getProperty(JerseyAddresses.PEER) != null;
  }

  @Override
  public @Nullable String header(String name) {
    return request.getHeaders().getFirst(name);
  }

  @Override
  public List<String> headers(String name) {
    List<String> lines = request.getHeaders().get(name);
    // CXF gives a missing Content-Type one line, which is null.
    return lines == null || lines.isEmpty() || lines.get(0) == null ? List.of() : lines;
  }

  @Override
  public InputStream openBody() {
    try {
      return Objects.requireNonNullElse(request.getEntityStream(), InputStream.nullInputStream());
    } catch (IllegalStateException e) {
      return InputStream.nullInputStream(); // A filter has read the entity, and closed it.
    }
  }

  @Override
  public void restoreBody(InputStream whole) {
    server.restoreBody(this);
    try {
      request.setEntityStream(whole);
    } catch (IllegalStateException e) {
      // The request has been answered already, so nobody will read it.
    }
  }

  @Override
  public long plainBodyLength() {
    return server.plainBodyLength();
  }

  @Override
  public @Nullable String bodyCharset() {
    return server.bodyCharset();
  }

  @Override
  public List<String> parameterValues(String name) {
    return server.parameterValues(name);
  }

  @Override
  public @Nullable String cookie(String name) {
    try {
      Cookie cookie = request.getCookies().get(name);
      return cookie == null ? null : cookie.getValue();
    } catch (RuntimeException e) {
      return null; // Runtimes throw for malformed cookies.
    }
  }

  @Override
  public @Nullable String user() {
    SecurityContext security = request.getSecurityContext();
    Principal principal = security == null ? null : security.getUserPrincipal();
    return principal == null ? null : principal.getName();
  }

  @Override
  public boolean hasRole(String role) {
    SecurityContext security = request.getSecurityContext();
    return security != null && security.isUserInRole(role);
  }

  @Override
  public @Nullable String session() {
    return server.session();
  }

  @Override
  public @Nullable Object attribute(String name) {
    return request.getProperty(name);
  }

  @Override
  public void setAttribute(String name, Object value) {
    request.setProperty(name, value);
  }

  @Override
  public <T> @Nullable T unwrap(Class<T> type) {
    return type.isInstance(request) ? type.cast(request) : server.unwrap(type);
  }
}
