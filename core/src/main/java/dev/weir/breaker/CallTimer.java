package dev.weir.breaker;

import java.util.Comparator;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Times calls, and counts one as failed as soon as it is overdue, even if it never returns. */
final class CallTimer {
  static final long NEVER = Long.MAX_VALUE;

  /** Is told of each call once, by {@link #count} or by {@link #overdue}. */
  interface Listener {
    void count(CallResult result, long at);

    default void overdue(long at, long took) {
      count(CallResult.FAILURE, at);
    }

    /** A call that was overdue has ended well after all. */
    default void succeededLate(long took) {}
  }

  private final Breaker breaker;
  private final long slowCall;
  private final long maxWithPauses;
  private final Listener listener;
  private final TreeSet<TimedCall> running =
      new TreeSet<>(
          Comparator.<TimedCall>comparingLong(t -> t.due).thenComparingLong(t -> t.number));
  private long started;

  /**
   * @param slowCall how long a call may take, not counting its pauses
   * @param maxWithPauses how long it may take including them. Unless this is {@link #NEVER}, a call
   *     that is already sending its response when it falls due counts as a success at that moment
   */
  CallTimer(Breaker breaker, long slowCall, long maxWithPauses, Listener listener) {
    this.breaker = breaker;
    this.slowCall = slowCall;
    this.maxWithPauses = maxWithPauses;
    this.listener = listener;
  }

  synchronized BreakerCall start() {
    var call = new TimedCall(breaker.now(), started++);
    running.add(call);
    return call;
  }

  void endOverdue() {
    long now = breaker.now();
    for (TimedCall call = nextOverdue(now); call != null; call = nextOverdue(now)) {
      if (!call.hasResponded && call.claimReport()) {
        listener.overdue(call.due, call.took(now));
      } else if (maxWithPauses != NEVER && call.claimReport()) {
        listener.count(CallResult.SUCCESS, call.due);
      }
    }
  }

  /**
   * Deadlines are extended for pauses only here, so that reading an upload takes no shared lock.
   */
  private synchronized @Nullable TimedCall nextOverdue(long now) {
    while (!running.isEmpty() && running.first().due <= now) {
      TimedCall call = running.first();
      running.remove(call);
      call.due = now + call.left(now);
      if (call.due <= now) {
        return call;
      }
      running.add(call);
    }
    return null;
  }

  private synchronized void stop(TimedCall call) {
    running.remove(call);
  }

  private final class TimedCall implements BreakerCall {
    final long number;

    /** The earliest that it can be overdue. */
    long due;

    volatile boolean hasResponded;

    private final long start;
    private final AtomicBoolean isReported = new AtomicBoolean();
    private long tookBefore;
    private long runsSince;
    private boolean isPaused;

    TimedCall(long start, long number) {
      this.start = start;
      this.number = number;
      this.runsSince = start;
      this.due = start + Math.min(slowCall, maxWithPauses);
    }

    synchronized long took(long now) {
      return tookBefore + (isPaused ? 0 : Math.max(0, now - runsSince));
    }

    long left(long now) {
      return Math.min(slowCall - took(now), maxWithPauses - Math.max(0, now - start));
    }

    @Override
    public boolean isTimed() {
      return true;
    }

    @Override
    public synchronized void pause(boolean isPaused) {
      long now = breaker.now();
      tookBefore = took(now);
      runsSince = now;
      this.isPaused = isPaused;
    }

    @Override
    public void responseStarted() {
      hasResponded = hasResponded || left(breaker.now()) > 0;
    }

    @Override
    public void end(CallResult result) {
      stop(this);
      long now = breaker.now();
      long left = left(now);
      if (hasResponded || left > 0) {
        if (claimReport()) {
          listener.count(result, now);
        }
        return;
      }
      if (claimReport()) {
        listener.overdue(now + left, took(now));
      }
      if (result == CallResult.SUCCESS) {
        listener.succeededLate(took(now));
      }
    }

    /** True for the one caller who is to report the call. */
    boolean claimReport() {
      return !isReported.getAndSet(true);
    }
  }
}
