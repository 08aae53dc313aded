package dev.weir.breaker;

import org.jspecify.annotations.Nullable;

/** Refuses all calls for a while. */
final class Open implements State {
  private final Breaker breaker;
  private final long length;
  private final long until;

  Open(Breaker breaker, long since) {
    this.breaker = breaker;
    this.length = Breaker.micros(breaker.settings.openFor());
    this.until = since + length;
  }

  @Override
  public void catchUp() {
    long left = until - breaker.now();
    if (left <= 0) {
      breaker.move(this, new HalfOpen(breaker));
    } else if (left > length) { // A replaced clock has been set back.
      breaker.move(this, new Open(breaker, until - left));
    }
  }

  @Override
  public @Nullable Ticket enter() {
    return null;
  }

  @Override
  public long refusesFor() {
    return Math.max(1, until - breaker.now());
  }
}
