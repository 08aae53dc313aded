package dev.weir.it.app;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * The application's authentication, which wraps the request as security frameworks do. It believes
 * the headers Test-User, Test-Role, Test-Peer and Test-Attribute-NAME, and turns the user
 * "intruder" away with 401. Asking for the user "unreadable" throws.
 */
public final class IdentityFilter extends HttpFilter {
  private static final String ATTRIBUTE = "Test-Attribute-";

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if ("intruder".equals(request.getHeader("Test-User"))) {
      response.setStatus(HttpServletResponse.SC_UNAUTHORIZED);
      return;
    }
    for (String header : Collections.list(request.getHeaderNames())) {
      if (header.regionMatches(true, 0, ATTRIBUTE, 0, ATTRIBUTE.length())) {
        request.setAttribute(header.substring(ATTRIBUTE.length()), request.getHeader(header));
      }
    }
    chain.doFilter(new Identified(request), response);
  }

  private static final class Identified extends HttpServletRequestWrapper {
    Identified(HttpServletRequest request) {
      super(request);
    }

    @Override
    public @Nullable String getRemoteUser() {
      return getHeader("Test-User");
    }

    @Override
    public @Nullable Principal getUserPrincipal() {
      String user = getRemoteUser();
      if ("unreadable".equals(user)) {
        throw new IllegalStateException("the directory is down");
      }
      return user == null ? null : () -> user;
    }

    @Override
    public boolean isUserInRole(String role) {
      return Collections.list(getHeaders("Test-Role")).contains(role);
    }

    @Override
    public String getRemoteAddr() {
      return requireNonNullElse(getHeader("Test-Peer"), super.getRemoteAddr());
    }
  }
}
