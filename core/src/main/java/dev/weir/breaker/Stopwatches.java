package dev.weir.breaker;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Times calls, and counts one as failed as soon as it is overdue, even if it never returns. */
final class Stopwatches {
  /** Hears of each call once, by {@link #count} or as {@link #overdue}. */
  interface Listener {
    void count(Result result, long at);

    default void overdue(long at) {
      count(Result.FAILURE, at);
    }

    /** A call that was overdue has ended well after all. */
    default void succeededLate(long took) {}
  }

  private final Breaker breaker;
  private final long allowed;
  private final boolean cannotWait;
  private final Listener listener;

  /** In the order in which they fall due. */
  private final Set<Timed> running = new LinkedHashSet<>();

  /**
   * @param cannotWait whether a call that is still sending its answer when it falls due counts as a
   *     success then, and not as whatever it ends in
   */
  Stopwatches(Breaker breaker, long allowed, boolean cannotWait, Listener listener) {
    this.breaker = breaker;
    this.allowed = allowed;
    this.cannotWait = cannotWait;
    this.listener = listener;
  }

  synchronized Ticket start() {
    var call = new Timed(breaker.now() + allowed);
    running.add(call);
    return call;
  }

  void endOverdue() {
    long now = breaker.now();
    for (Timed call = nextOverdue(now); call != null; call = nextOverdue(now)) {
      if (!call.isAnswering && call.settle()) {
        listener.overdue(call.due);
      } else if (cannotWait && call.settle()) {
        listener.count(Result.SUCCESS, call.due);
      }
    }
  }

  private synchronized @Nullable Timed nextOverdue(long now) {
    Timed first = running.isEmpty() ? null : running.iterator().next();
    return first != null && first.due <= now && running.remove(first) ? first : null;
  }

  private synchronized void stop(Timed call) {
    running.remove(call);
  }

  private final class Timed implements Ticket {
    final long due;
    private final AtomicBoolean isSettled = new AtomicBoolean();
    volatile boolean isAnswering;

    Timed(long due) {
      this.due = due;
    }

    @Override
    public boolean isTimed() {
      return true;
    }

    @Override
    public void answering() {
      isAnswering = isAnswering || breaker.now() < due;
    }

    @Override
    public void end(Result result) {
      stop(this);
      long now = breaker.now();
      if (isAnswering || now < due) {
        if (settle()) {
          listener.count(result, now);
        }
        return;
      }
      if (settle()) {
        listener.overdue(due);
      }
      if (result == Result.SUCCESS) {
        listener.succeededLate(now - due + allowed);
      }
    }

    /** True for the one caller who is to report the call. */
    boolean settle() {
      return !isSettled.getAndSet(true);
    }
  }
}
