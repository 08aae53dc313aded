package dev.weir.spi;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** A log line that requests can set off, and that a flood therefore must not repeat. */
public final class ThrottledLog {
  /** The logger of all that Weir says. */
  public static final Logger LOG = System.getLogger("dev.weir");

  private static final long MINUTE = TimeUnit.MINUTES.toNanos(1);

  private final AtomicLong occurrences = new AtomicLong();
  private final AtomicLong due = new AtomicLong(System.nanoTime());

  private final Level level;

  public ThrottledLog() {
    this(Level.WARNING);
  }

  public ThrottledLog(Level level) {
    this.level = level;
  }

  /** Whether {@link #once} has nothing more to say, so that the caller can skip its check. */
  public boolean isGiven() {
    return occurrences.get() > 0;
  }

  /** Logs the first time only. */
  public void once(Supplier<String> message) {
    if (!isGiven() && occurrences.compareAndSet(0, 1)) {
      LOG.log(level, message);
    }
  }

  /** Logs at most once a minute, with the number of occurrences so far. */
  public void sampled(LongFunction<String> message) {
    long count = occurrences.incrementAndGet();
    long now = System.nanoTime();
    long next = due.get();
    if (now - next >= 0 && due.compareAndSet(next, now + MINUTE)) {
      LOG.log(level, message.apply(count));
    }
  }

  /** An exception's type and origin. Its message is left out, as it may quote the request. */
  public static String describe(Throwable thrown) {
    StackTraceElement[] trace = thrown.getStackTrace();
    return thrown.getClass().getName() + (trace.length == 0 ? "" : " at " + trace[0]);
  }
}
