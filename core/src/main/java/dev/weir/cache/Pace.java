package dev.weir.cache;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Spaces the copies that renew one entry. A few may come at once, so that a URL that is not hot
 * always has its very last response.
 */
final class Pace {
  private static final int BURST = 10;

  private final AtomicLong paidUntil = new AtomicLong(Long.MIN_VALUE / 2);

  boolean take(long now, long interval) {
    long seen = paidUntil.get();
    return seen - now <= (BURST - 1) * interval
        && paidUntil.compareAndSet(seen, Math.max(seen, now) + interval);
  }

  /** For a copy that came to nothing, or failures would keep the entry from being renewed. */
  void giveBack(long interval) {
    paidUntil.addAndGet(-interval);
  }
}
