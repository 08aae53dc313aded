package dev.weir.cache;

import java.util.concurrent.atomic.AtomicLong;

/**
 * A token bucket that limits how often one entry is replaced. It allows a burst, so that a URL with
 * little traffic always has its very last response.
 */
final class RefreshThrottle {
  private static final int BURST = 10;

  private final AtomicLong nextFreeAt = new AtomicLong(Long.MIN_VALUE / 2);

  boolean tryAcquire(long now, long interval) {
    long seen = nextFreeAt.get();
    return seen - now <= (BURST - 1) * interval
        && nextFreeAt.compareAndSet(seen, Math.max(seen, now) + interval);
  }

  /**
   * For a response that was not cached after all, or failures would keep the entry from being
   * replaced.
   */
  void refund(long interval) {
    nextFreeAt.addAndGet(-interval);
  }
}
