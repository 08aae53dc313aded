package dev.weir.benchmarks.filter;

import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.limiter.Least;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;

/** A floor: does the {@link Least} for each address, and formats the one header that changes. */
final class LeastFilter implements Filter {
  private final Least least = new Least();
  private final int permits;
  private final String limit;
  private final String reset = Long.toString(Instant.now().getEpochSecond());

  LeastFilter(Quota quota) {
    permits = quota.permits();
    limit = Integer.toString(permits);
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    long remaining = permits - least.count(request.getRemoteAddr());
    var http = (HttpServletResponse) response;
    http.setHeader("X-RateLimit-Limit", limit);
    http.setHeader("X-RateLimit-Remaining", Long.toString(remaining));
    http.setHeader("X-RateLimit-Reset", reset);
    chain.doFilter(request, response);
  }
}
