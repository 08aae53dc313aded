package dev.weir.breaker;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Refuses all calls for a while. */
final class OpenState implements BreakerState {
  private final Breaker breaker;
  private final long length;
  private final long until;
  private final AtomicInteger successes;

  /** {@code successes} counts good probes, which overdue ones may yet turn out to be. */
  OpenState(Breaker breaker, long since, AtomicInteger successes) {
    this.successes = successes;
    this.breaker = breaker;
    this.length = Breaker.micros(breaker.settings.openFor());
    this.until = since + length;
  }

  @Override
  public String label() {
    return "open";
  }

  @Override
  public void advance() {
    breaker.closeIfRecovered(this, successes);
    long left = until - breaker.now();
    if (left <= 0) {
      breaker.move(this, new HalfOpenState(breaker, successes));
    } else if (left > length) { // A replaced clock has been set back.
      breaker.move(this, new OpenState(breaker, until - left, successes));
    }
  }

  @Override
  public @Nullable BreakerCall enter(@Nullable Sender sender) {
    return null;
  }

  @Override
  public long refusesFor() {
    return Math.max(1, until - breaker.now());
  }
}
