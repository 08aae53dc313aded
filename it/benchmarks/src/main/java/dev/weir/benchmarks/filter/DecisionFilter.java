package dev.weir.benchmarks.filter;

import dev.weir.Decision;
import dev.weir.Limiter;
import dev.weir.benchmarks.harness.Quota;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;

/** Weir's decision without its rule matching, to show what each step of the whole filter costs. */
final class DecisionFilter implements Filter {
  private static final String ATTRIBUTE = "decision";
  private static final String LIMIT = "X-RateLimit-Limit";

  private final Limiter limiter;
  private final boolean callsContainer;
  private final String limit = Integer.toString(Quota.AMPLE.permits());
  private final String reset = Long.toString(Instant.now().getEpochSecond());

  /** {@code callsContainer} adds what Weir's filter asks of the request and the response. */
  DecisionFilter(Limiter limiter, boolean callsContainer) {
    this.limiter = limiter;
    this.callsContainer = callsContainer;
  }

  @Override
  public void doFilter(ServletRequest req, ServletResponse res, FilterChain chain)
      throws IOException, ServletException {
    var request = (HttpServletRequest) req;
    var response = (HttpServletResponse) res;
    Decision decision = limiter.tryAcquire(request.getRemoteAddr());
    if (callsContainer
        && request.getAttribute(ATTRIBUTE) == null
        && request.getHeader("Origin") == null) {
      request.setAttribute(ATTRIBUTE, decision);
    }
    response.setHeader(LIMIT, limit);
    response.setHeader("X-RateLimit-Remaining", Long.toString(decision.remaining()));
    response.setHeader("X-RateLimit-Reset", reset);
    chain.doFilter(request, response);
    if (callsContainer && !response.isCommitted() && !response.containsHeader(LIMIT)) {
      throw new IllegalStateException("The chain has reset the response");
    }
  }
}
