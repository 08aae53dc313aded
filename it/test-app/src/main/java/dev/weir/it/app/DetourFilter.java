package dev.weir.it.app;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Does what a sign-in may do instead of calling the chain, as the header Test-Detour asks. */
public final class DetourFilter extends HttpFilter {
  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    // Jetty calls a filter for ASYNC too, unless its mapping names the dispatchers.
    boolean isFirst = request.getDispatcherType() == DispatcherType.REQUEST;
    switch (isFirst ? requireNonNullElse(request.getHeader("Test-Detour"), "") : "") {
      case "status" -> response.setStatus(HttpServletResponse.SC_UNAUTHORIZED);
      case "error" -> response.sendError(HttpServletResponse.SC_UNAUTHORIZED);
      case "challenge" -> {
        response.setHeader("WWW-Authenticate", "Basic realm=\"shop\"");
        response.sendError(HttpServletResponse.SC_UNAUTHORIZED);
      }
      case "redirect" -> response.sendRedirect("/login");
      case "throw" -> throw new ServletException("no such user");
      case "serve" -> response.getWriter().print("served");
      case "forward" -> request.getRequestDispatcher("/elsewhere").forward(request, response);
      case "dispatch" -> {
        AsyncContext async = request.startAsync(request, response);
        async.start(async::dispatch);
      }
      case "complete" -> {
        AsyncContext async = request.startAsync();
        async.start(
            () -> {
              response.setStatus(HttpServletResponse.SC_UNAUTHORIZED);
              async.complete();
            });
      }
      default -> chain.doFilter(request, response);
    }
  }
}
