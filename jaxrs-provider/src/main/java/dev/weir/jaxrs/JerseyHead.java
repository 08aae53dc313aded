package dev.weir.jaxrs;

import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.PreMatching;

/** Internal: notes a HEAD request, which Jersey calls a GET while a GET method answers it. */
@PreMatching
public final class JerseyHead implements ContainerRequestFilter {
  private static final String PROPERTY = JerseyHead.class.getName();

  JerseyHead() {}

  /** The method by which the request was routed. */
  static String method(ContainerRequestContext request) {
    String method = request.getMethod();
    return method.equals("GET") && request.getProperty(PROPERTY) != null ? "HEAD" : method;
  }

  @Override
  public void filter(ContainerRequestContext request) {
    if (request.getMethod().equals("HEAD")) {
      request.setProperty(PROPERTY, true);
    }
  }
}
