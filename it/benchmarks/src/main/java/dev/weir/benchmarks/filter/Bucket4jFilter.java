package dev.weir.benchmarks.filter;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.limiter.Peers;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.ConsumptionProbe;
import io.github.bucket4j.local.SynchronizationStrategy;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** The least that a Bucket4j user writes to limit each address and send true headers. */
public final class Bucket4jFilter implements Filter {
  private final LoadingCache<String, Bucket> buckets;
  private final String limit;
  private final boolean isBehindProxy;

  public Bucket4jFilter(Quota quota, SynchronizationStrategy locking, boolean isBehindProxy) {
    this.isBehindProxy = isBehindProxy;
    buckets = Peers.buckets(quota, locking);
    limit = Integer.toString(quota.permits());
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    ConsumptionProbe probe = buckets.get(client(request)).tryConsumeAndReturnRemaining(1);
    long reset = System.currentTimeMillis() + NANOSECONDS.toMillis(probe.getNanosToWaitForReset());
    var http = (HttpServletResponse) response;
    http.setHeader("X-RateLimit-Limit", limit);
    http.setHeader("X-RateLimit-Remaining", Long.toString(probe.getRemainingTokens()));
    http.setHeader("X-RateLimit-Reset", Long.toString((reset + 999) / 1000));
    if (probe.isConsumed()) {
      chain.doFilter(request, response);
    } else {
      http.setStatus(429);
    }
  }

  /** Trusts 10.0.0.0/8, and takes the last hop of the header's first line without checking it. */
  private String client(ServletRequest request) {
    String peer = request.getRemoteAddr();
    if (!isBehindProxy || !peer.startsWith("10.")) {
      return peer;
    }
    String hops = ((HttpServletRequest) request).getHeader("X-Forwarded-For");
    return hops == null ? peer : hops.substring(hops.lastIndexOf(',') + 1).trim();
  }
}
