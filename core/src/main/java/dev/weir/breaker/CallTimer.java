package dev.weir.breaker;

import java.util.Comparator;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Times calls, and counts one as failed as soon as it is overdue, even if it never returns. */
final class CallTimer {
  static final long NEVER = Long.MAX_VALUE;

  /** Hears of each call once, by {@link #count} or as {@link #overdue}. */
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
  private final long latest;
  private final Listener listener;
  private final TreeSet<Timed> running =
      new TreeSet<>(Comparator.<Timed>comparingLong(t -> t.due).thenComparingLong(t -> t.number));
  private long started;

  /**
   * @param slowCall the time that a call may take, less its pauses
   * @param latest the time that it may take with them. Unless that is {@link #NEVER}, a call that
   *     is sending its answer when it falls due is a success then, and not whatever it ends in
   */
  CallTimer(Breaker breaker, long slowCall, long latest, Listener listener) {
    this.breaker = breaker;
    this.slowCall = slowCall;
    this.latest = latest;
    this.listener = listener;
  }

  synchronized BreakerCall start() {
    var call = new Timed(breaker.now(), started++);
    running.add(call);
    return call;
  }

  void endOverdue() {
    long now = breaker.now();
    for (Timed call = nextOverdue(now); call != null; call = nextOverdue(now)) {
      if (!call.isAnswering && call.settle()) {
        listener.overdue(call.due, call.took(now));
      } else if (latest != NEVER && call.settle()) {
        listener.count(CallResult.SUCCESS, call.due);
      }
    }
  }

  /** A pause is made up for only here, so that reading an upload takes no shared lock. */
  private synchronized @Nullable Timed nextOverdue(long now) {
    while (!running.isEmpty() && running.first().due <= now) {
      Timed call = running.first();
      running.remove(call);
      call.due = now + call.left(now);
      if (call.due <= now) {
        return call;
      }
      running.add(call);
    }
    return null;
  }

  private synchronized void stop(Timed call) {
    running.remove(call);
  }

  private final class Timed implements BreakerCall {
    final long number;

    /** The earliest that it can be overdue. */
    long due;

    volatile boolean isAnswering;

    private final long start;
    private final AtomicBoolean isSettled = new AtomicBoolean();
    private long tookBefore;
    private long runsSince;
    private boolean isPaused;

    Timed(long start, long number) {
      this.start = start;
      this.number = number;
      this.runsSince = start;
      this.due = start + Math.min(slowCall, latest);
    }

    synchronized long took(long now) {
      return tookBefore + (isPaused ? 0 : Math.max(0, now - runsSince));
    }

    long left(long now) {
      return Math.min(slowCall - took(now), latest - Math.max(0, now - start));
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
      isAnswering = isAnswering || left(breaker.now()) > 0;
    }

    @Override
    public void end(CallResult result) {
      stop(this);
      long now = breaker.now();
      long left = left(now);
      if (isAnswering || left > 0) {
        if (settle()) {
          listener.count(result, now);
        }
        return;
      }
      if (settle()) {
        listener.overdue(now + left, took(now));
      }
      if (result == CallResult.SUCCESS) {
        listener.succeededLate(took(now));
      }
    }

    /** True for the one caller who is to report the call. */
    boolean settle() {
      return !isSettled.getAndSet(true);
    }
  }
}
