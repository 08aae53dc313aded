package dev.weir.wait;

import dev.weir.store.Time;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** All of an application's waiters: how many there may be, and how they are woken at its end. */
public final class Waiters {
  /** A replaced clock gives no sign when it moves, so waiters look at it this often. */
  private static final long POLL_MICROS = 1000;

  private final Time time;
  private final AtomicInteger places = new AtomicInteger();
  private volatile int most;
  private volatile boolean isClosed;

  public Waiters(Time time) {
    this.time = time;
  }

  /** Sets {@code max-waiting}. */
  public void allow(int most) {
    this.most = most;
  }

  boolean takePlace() {
    int most = this.most;
    return places.getAndUpdate(taken -> taken < most ? taken + 1 : taken) < most;
  }

  void freePlace() {
    places.decrementAndGet();
  }

  /** The time that deadlines are in. */
  public long now() {
    return time.steady();
  }

  /** Sleeps; false if an interrupt or the application's end cut that short. */
  public boolean sleep(long micros) {
    return sleep(micros, () -> false);
  }

  /** The same, and false too if {@code givesUp} holds first, as {@link #await} looks for it. */
  public boolean sleep(long micros, BooleanSupplier givesUp) {
    long until = now() + micros;
    await(givesUp, until);
    return now() >= until;
  }

  /**
   * Parks until the condition holds, which whoever makes it true follows with an unpark; or until
   * the deadline, an interrupt (which stays set) or the application's end.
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
