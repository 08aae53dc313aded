package dev.weir.it.app;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Stands in front of Weir. In a request's journal it notes "held" once the request has got as far
 * as it can, whether it is refused or waits for something, and "left" on its way out.
 */
public final class WitnessFilter extends HttpFilter {
  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    String id = request.getHeader(Journal.HEADER);
    if (id == null) {
      chain.doFilter(request, response);
      return;
    }
    Journal.of(id).heldOnceWaiting();
    try {
      chain.doFilter(request, response);
    } finally {
      Journal.of(id).note("left");
    }
  }
}
