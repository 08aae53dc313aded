package dev.weir.breaker;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Lets a few probes through. It closes when all have succeeded, and opens when one fails. */
final class HalfOpenState implements BreakerState, CallTimer.Listener {
  private static final long RETRY_HINT_MICROS = 1_000_000;

  private final Breaker breaker;
  private final long slowCall;
  private final Semaphore probesLeft;
  private final AtomicInteger successes;
  private final CallTimer probes;

  /** {@code successes} counts the probes that have succeeded since one really failed. */
  HalfOpenState(Breaker breaker, AtomicInteger successes) {
    this.breaker = breaker;
    this.successes = successes;
    this.probesLeft = new Semaphore(breaker.settings.probes());
    this.slowCall =
        breaker.settings.slowCall().isZero()
            ? CallTimer.NEVER
            : Breaker.micros(breaker.settings.slowCall());
    this.probes =
        new CallTimer(breaker, slowCall, Breaker.micros(breaker.settings.openFor()), this);
  }

  @Override
  public String label() {
    return "half-open";
  }

  @Override
  public void advance() {
    probes.endOverdue();
    breaker.closeIfRecovered(this, successes);
  }

  @Override
  public @Nullable BreakerCall enter() {
    return probesLeft.tryAcquire() ? probes.start() : null;
  }

  @Override
  public long refusesFor() {
    return probesLeft.availablePermits() > 0 ? 0 : RETRY_HINT_MICROS;
  }

  @Override
  public void count(CallResult result, long at) {
    switch (result) {
      case NEUTRAL -> probesLeft.release();
      case FAILURE -> breaker.move(this, new OpenState(breaker, at, new AtomicInteger()));
      case SUCCESS -> {
        successes.incrementAndGet();
        breaker.closeIfRecovered(this, successes);
      }
    }
  }

  /**
   * A healthy service may take longer than {@code open-for}, so such a probe's success still
   * counts.
   */
  @Override
  public void overdue(long at, long took) {
    breaker.move(
        this, new OpenState(breaker, at, took < slowCall ? successes : new AtomicInteger()));
  }

  @Override
  public void succeededLate(long took) {
    if (took < slowCall) {
      successes.incrementAndGet();
    }
  }
}
