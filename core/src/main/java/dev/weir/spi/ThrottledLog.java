package dev.weir.spi;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A log line that requests can set off, and that a flood therefore must not repeat. Keep it for as
 * long as the rule or the application lives: one that is made anew has forgotten what it has said.
 */
public final class ThrottledLog {
  /** The logger of all that Weir says. */
  public static final Logger LOG = System.getLogger("dev.weir");

  private static final long MINUTE = TimeUnit.MINUTES.toNanos(1);

  private static final int MOST_KINDS = 100;

  /** The first may be a library's check, which throws for many callers. */
  private static final int FRAMES_OF_A_KIND = 3;

  private static final int MOST_CAUSES = 16;

  /** A throttle for each kind of exception. Those that find no room share this one's. */
  private final Map<String, ThrottledLog> kinds = new HashMap<>();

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
    if (takeTurn()) {
      LOG.log(level, message.apply(count));
    }
  }

  /**
   * Logs each kind of exception at most once a minute, so that a flood of one hides no other. The
   * line is the text, what {@link #describe} says, and the number so far.
   */
  public void threw(String text, Throwable thrown) {
    throttleOf(thrown).sampled(count -> text + " " + describe(thrown) + " (" + count + " so far).");
  }

  /** The same with the whole stack trace, for an exception that the server would have logged. */
  public void traced(String text, Throwable thrown) {
    ThrottledLog kind = throttleOf(thrown);
    long count = kind.occurrences.incrementAndGet();
    if (kind.takeTurn()) {
      LOG.log(level, text + " (" + count + " of this kind so far).", thrown);
    }
  }

  private boolean takeTurn() {
    long now = System.nanoTime();
    long next = due.get();
    return now - next >= 0 && due.compareAndSet(next, now + MINUTE);
  }

  private ThrottledLog throttleOf(Throwable thrown) {
    String kind = kindOf(thrown);
    synchronized (kinds) {
      if (kinds.size() >= MOST_KINDS && !kinds.containsKey(kind)) {
        long now = System.nanoTime();
        if (!kinds.values().removeIf(other -> now - other.due.get() >= MINUTE)) {
          return this;
        }
      }
      return kinds.computeIfAbsent(kind, any -> new ThrottledLog(level));
    }
  }

  /**
   * The first cause's type and origin outside the JDK. Not its message, which a client can vary.
   */
  private static String kindOf(Throwable thrown) {
    Throwable root = thrown;
    for (int i = 0; i < MOST_CAUSES; i++) {
      root = Objects.requireNonNullElse(root.getCause(), root);
    }
    return Stream.of(root.getStackTrace())
        .filter(
            frame ->
                !frame.getClassName().startsWith("java.")
                    && !frame.getClassName().startsWith("jdk."))
        .limit(FRAMES_OF_A_KIND)
        .map(frame -> frame.getClassName() + ":" + frame.getLineNumber())
        .collect(Collectors.joining(" ", root.getClass().getName() + " ", ""));
  }

  /** An exception's type and origin. Its message is left out, as it may quote the request. */
  public static String describe(Throwable thrown) {
    StackTraceElement[] trace = thrown.getStackTrace();
    return thrown.getClass().getName() + (trace.length == 0 ? "" : " at " + trace[0]);
  }
}
