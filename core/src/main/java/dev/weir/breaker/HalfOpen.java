package dev.weir.breaker;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Lets a few probes through. It closes when all have succeeded, and opens when one fails. */
final class HalfOpen implements State {
  private static final long GUESS_MICROS = 1_000_000;

  private final Breaker breaker;
  private final Semaphore unsent;
  private final AtomicInteger successes = new AtomicInteger();
  private final Stopwatches probes;

  HalfOpen(Breaker breaker) {
    this.breaker = breaker;
    this.unsent = new Semaphore(breaker.settings.probes());
    long openFor = Breaker.micros(breaker.settings.openFor());
    long slowCall = Breaker.micros(breaker.settings.slowCall());
    this.probes =
        new Stopwatches(
            breaker, slowCall == 0 ? openFor : Math.min(slowCall, openFor), true, this::count);
  }

  @Override
  public void catchUp() {
    probes.endOverdue();
  }

  @Override
  public @Nullable Ticket enter() {
    return unsent.tryAcquire() ? probes.start() : null;
  }

  @Override
  public long refusesFor() {
    return unsent.availablePermits() > 0 ? 0 : GUESS_MICROS;
  }

  private void count(Result result, long at) {
    if (result == Result.NEUTRAL) {
      unsent.release();
    } else if (result == Result.FAILURE) {
      breaker.move(this, new Open(breaker, at));
    } else if (successes.incrementAndGet() == breaker.settings.probes()) {
      breaker.move(this, new Closed(breaker));
    }
  }
}
