package dev.weir.benchmarks.filter;

import dev.weir.benchmarks.harness.Quota;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;

/** The floor: limits nothing, and sets ready-made headers of the same length. */
public final class HeadersFilter implements Filter {
  private final String limit;
  private final String remaining;
  private final String reset = Long.toString(Instant.now().getEpochSecond());

  public HeadersFilter(Quota quota) {
    limit = Integer.toString(quota.permits());
    remaining = Integer.toString(quota.permits() - 1);
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    var http = (HttpServletResponse) response;
    http.setHeader("X-RateLimit-Limit", limit);
    http.setHeader("X-RateLimit-Remaining", remaining);
    http.setHeader("X-RateLimit-Reset", reset);
    chain.doFilter(request, response);
  }
}
