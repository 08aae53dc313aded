package dev.weir.it.app;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Gets to a body before Weir, in the way that the header Test-Peek names. */
public final class PeekingFilter extends HttpFilter {
  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    String way = request.getHeader("Test-Peek");
    if ("parameter".equals(way)) {
      request.getParameter("token");
    } else if ("reader".equals(way)) {
      request.getReader();
    } else if ("writer".equals(way)) {
      response.getWriter().print("The top of each page");
    }
    chain.doFilter(request, response);
  }
}
