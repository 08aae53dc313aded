package dev.weir.it.app.rest;

import jakarta.annotation.Priority;
import jakarta.ws.rs.NotAuthorizedException;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.PreMatching;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.ext.Provider;
import java.security.Principal;
import org.jspecify.annotations.Nullable;

/**
 * The application's own filters. They believe Test-User, Test-Role and Test-Attribute-cost, turn
 * the users "intruder", "unasked" and "forger" away, and say in the response whether they were
 * asked.
 */
@Provider
@Priority(Priorities.AUTHENTICATION)
public class Authentication implements ContainerRequestFilter, ContainerResponseFilter {
  @Override
  public void filter(ContainerRequestContext request) {
    request.setProperty("checked", true);
    String user = request.getHeaderString("Test-User");
    if ("intruder".equals(user)) {
      request.abortWith(Response.status(401).type("text/plain").entity("Who are you?").build());
    } else if ("unasked".equals(user)) {
      throw new NotAuthorizedException("Basic realm=\"shop\"");
    } else if ("forger".equals(user)) {
      throw new NotAuthorizedException("Basic");
    } else if (user != null) {
      request.setSecurityContext(new SignedIn(user, request.getHeaderString("Test-Role")));
    }
    String cost = request.getHeaderString("Test-Attribute-cost");
    if (cost != null) {
      request.setProperty("cost", cost);
    }
  }

  @Override
  public void filter(ContainerRequestContext request, ContainerResponseContext response) {
    response.getHeaders().putSingle("Test-Checked", request.getProperty("checked") != null);
    if (request.getHeaderString("Origin") != null) {
      response.getHeaders().putSingle("Access-Control-Expose-Headers", "X-Trace");
    }
  }

  /** Turns the user "stranger" away before matching, and takes /old to /login. */
  @Provider
  @PreMatching
  public static class Doorman implements ContainerRequestFilter {
    @Override
    public void filter(ContainerRequestContext request) {
      if ("stranger".equals(request.getHeaderString("Test-User"))) {
        request.abortWith(Response.status(401).build());
      } else if (request.getUriInfo().getPath().endsWith("/old")) {
        request.setRequestUri(request.getUriInfo().getRequestUri().resolve("login"));
      }
    }
  }

  private record SignedIn(String user, @Nullable String role) implements SecurityContext {
    @Override
    public Principal getUserPrincipal() {
      return () -> user;
    }

    @Override
    public boolean isUserInRole(String asked) {
      return asked.equals(role);
    }

    @Override
    public boolean isSecure() {
      return false;
    }

    @Override
    public String getAuthenticationScheme() {
      return BASIC_AUTH;
    }
  }
}
