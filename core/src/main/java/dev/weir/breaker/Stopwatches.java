package dev.weir.breaker;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Times calls, and counts one as failed as soon as it is overdue, even if it never returns. */
final class Stopwatches {
  private final Breaker breaker;
  private final long allowed;
  private final boolean cannotWait;
  private final ObjLongConsumer<Result> count;

  /** In the order in which they fall due. */
  private final Set<Timed> running = new LinkedHashSet<>();

  /**
   * @param cannotWait whether a call that is still sending its answer when it falls due counts as a
   *     success then, and not as whatever it ends in
   * @param count takes each call's result once, with its time
   */
  Stopwatches(Breaker breaker, long allowed, boolean cannotWait, ObjLongConsumer<Result> count) {
    this.breaker = breaker;
    this.allowed = allowed;
    this.cannotWait = cannotWait;
    this.count = count;
  }

  synchronized Ticket start() {
    var call = new Timed(breaker.now() + allowed);
    running.add(call);
    return call;
  }

  void endOverdue() {
    long now = breaker.now();
    for (Timed call = nextOverdue(now); call != null; call = nextOverdue(now)) {
      if (!call.isAnswering || cannotWait) {
        call.settle(call.isAnswering ? Result.SUCCESS : Result.FAILURE, call.due);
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
      boolean isLate = !isAnswering && now >= due;
      settle(isLate ? Result.FAILURE : result, isLate ? due : now);
    }

    void settle(Result result, long at) {
      if (!isSettled.getAndSet(true)) {
        count.accept(result, at);
      }
    }
  }
}
