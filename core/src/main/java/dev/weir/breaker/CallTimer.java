package dev.weir.breaker;

import java.util.Comparator;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Times calls, and counts one as failed as soon as it is overdue, even if it never returns. */
final class CallTimer {
  static final long NEVER = Long.MAX_VALUE;

  /** Is told of each call once, by {@link #count} or by {@link #overdue}. */
  interface Listener {
    void count(CallResult result, long at, @Nullable Sender sender);

    /** {@code hasWaited} is whether it waits for its upload, or has for most of its time. */
    default void overdue(long at, long took, boolean hasWaited, @Nullable Sender sender) {
      count(CallResult.FAILURE, at, sender);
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

  synchronized BreakerCall start(@Nullable Sender sender) {
    var call = new TimedCall(breaker.now(), started++, sender);
    running.add(call);
    return call;
  }

  /** How many of the running calls are this sender's. */
  synchronized long madeBy(Sender sender) {
    return running.stream().filter(call -> Objects.equals(sender, call.sender)).count();
  }

  /** How many of them a client keeps running, by a slow upload or by reading slowly. */
  synchronized long waitingForClients() {
    return running.stream()
        .filter(call -> call.sender != null && (call.isPaused || call.hasResponded))
        .count();
  }

  void endOverdue() {
    long now = breaker.now();
    for (TimedCall call = nextOverdue(now); call != null; call = nextOverdue(now)) {
      if (!call.hasResponded && call.claimReport()) {
        call.reportOverdue(call.due, now);
      } else if (maxWithPauses != NEVER && call.claimReport()) {
        listener.count(CallResult.SUCCESS, call.due, call.sender);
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
    volatile boolean isPaused;
    volatile @Nullable Sender sender;

    private final long start;
    private final AtomicBoolean isReported = new AtomicBoolean();
    private long tookBefore;
    private long runsSince;

    TimedCall(long start, long number, @Nullable Sender sender) {
      this.sender = sender;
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
    public void identify(Sender sender) {
      this.sender = sender;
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
          listener.count(result, now, sender);
        }
        return;
      }
      if (claimReport()) {
        reportOverdue(now + left, now);
      }
      if (result == CallResult.SUCCESS) {
        listener.succeededLate(took(now));
      }
    }

    void reportOverdue(long at, long now) {
      long took = took(now);
      listener.overdue(at, took, isPaused || took < maxWithPauses / 2, sender);
    }

    /** True for the one caller who is to report the call. */
    boolean claimReport() {
      return !isReported.getAndSet(true);
    }
  }
}
