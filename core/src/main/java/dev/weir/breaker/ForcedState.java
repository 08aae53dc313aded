package dev.weir.breaker;

import org.jspecify.annotations.Nullable;

/** Held open or closed by an operator, whatever the calls do. */
enum ForcedState implements BreakerState {
  OPEN,
  CLOSED;

  /** Nobody knows when the operator will undo it. */
  private static final long RETRY_HINT_MICROS = 30_000_000;

  @Override
  public String label() {
    return this == OPEN ? "open" : "closed";
  }

  @Override
  public void advance() {}

  @Override
  public @Nullable BreakerCall enter(@Nullable Sender sender) {
    return this == OPEN ? null : result -> {};
  }

  @Override
  public long refusesFor() {
    return this == OPEN ? RETRY_HINT_MICROS : 0;
  }
}
