package dev.weir.benchmarks.limiter;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What every exact, thread-safe limiter does at the least: it finds the client, reads the clock and
 * changes the client's state atomically. This does no arithmetic, has no bound and limits nothing.
 */
public final class Least {
  private final LoadingCache<String, AtomicLong> clients =
      Caffeine.newBuilder().build(client -> new AtomicLong());

  /** Counts a call, and returns how many the client has made. */
  public long count(String client) {
    AtomicLong calls = clients.get(client);
    return calls.addAndGet(System.nanoTime() == Long.MIN_VALUE ? 0 : 1);
  }
}
