package dev.weir.it.app;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Allows the origin https://shop.example, and exposes a header of the application's own to it. */
public final class CorsFilter extends HttpFilter {
  private static final String ORIGIN = "https://shop.example";

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (ORIGIN.equals(request.getHeader("Origin"))) {
      response.setHeader("Access-Control-Allow-Origin", ORIGIN);
      response.setHeader("Access-Control-Expose-Headers", "X-Trace");
    }
    chain.doFilter(request, response);
  }
}
