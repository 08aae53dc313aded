package dev.weir.cache;

import java.util.concurrent.atomic.AtomicLong;

/**
 * A token bucket that limits how often one entry is replaced. It allows a burst, so that a URL with
 * little traffic always has its very last response.
 *
 * <p>A client could take each permit and never read its response. So once the entry is overdue,
 * there are spare permits at the same rate for any other client.
 */
final class RefreshThrottle {
  private static final int BURST = 10;

  private final AtomicLong nextFreeAt = new AtomicLong(Long.MIN_VALUE / 2);

  private final AtomicLong nextSpareAt = new AtomicLong(Long.MIN_VALUE / 2);
  private volatile String lastClient = "";

  /** {@code age} is that of the entry. */
  boolean tryAcquire(String client, long age, long now, long interval) {
    if (tryAcquire(now, interval)) {
      lastClient = client;
      return true;
    }
    long seen = nextSpareAt.get();
    return age > 2 * interval
        && seen <= now
        && !client.equals(lastClient)
        && nextSpareAt.compareAndSet(seen, now + interval);
  }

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
