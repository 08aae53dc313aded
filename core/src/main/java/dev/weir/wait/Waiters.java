package dev.weir.wait;

import dev.weir.store.Time;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Where an application's threads wait. It caps their number over all rules at {@code max-waiting},
 * parks them by Weir's clock, and wakes them when Weir closes.
 */
public final class Waiters {
  /** A replaced clock gives no sign when it moves, so waiters look at it this often. */
  private static final long POLL_MICROS = 1000;

  final QueuePlaces places = new QueuePlaces();
  private final Time time;

  private volatile int max;
  private volatile boolean isClosed;

  public Waiters(Time time) {
    this.time = time;
  }

  /** Sets {@code max-waiting}. */
  public void allow(int max) {
    this.max = max;
  }

  int max() {
    return max;
  }

  /** The time that deadlines are in. */
  public long now() {
    return time.steady();
  }

  /** Sleeps; false if an interrupt or the application's end cut that short. */
  public boolean sleep(long micros) {
    long until = now() + micros;
    await(() -> false, until);
    return now() >= until;
  }

  /**
   * Parks until the condition holds, the deadline passes, the thread is interrupted (which stays
   * set) or the application stops. Whoever makes the condition true must unpark the thread.
   */
  public void await(BooleanSupplier condition, long deadline) {
    await(condition, () -> deadline);
  }

  /** The same, with a deadline that another thread may bring forward, and then unparks. */
  public void await(BooleanSupplier condition, LongSupplier deadline) {
    ParkedThread self = ParkedThread.enter(this);
    try {
      while (!condition.getAsBoolean()) {
        long left = deadline.getAsLong() - now();
        if (left <= 0 || isClosed || self.isDismissed() || Thread.currentThread().isInterrupted()) {
          return;
        }
        LockSupport.parkNanos(this, 1000 * (time.isSystem() ? left : Math.min(left, POLL_MICROS)));
      }
    } finally {
      self.leave();
    }
  }

  public boolean isClosed() {
    return isClosed;
  }

  public void close() {
    isClosed = true;
    ParkedThread.wakeAll(this);
  }
}
