package dev.weir.breaker;

import org.jspecify.annotations.Nullable;

/** Open or closed by an operator's word, whatever the calls do. */
enum ForcedState implements BreakerState {
  OPEN,
  CLOSED;

  /** Nobody knows when the operator will undo it. */
  private static final long GUESS_MICROS = 30_000_000;

  @Override
  public String word() {
    return this == OPEN ? "open" : "closed";
  }

  @Override
  public void catchUp() {}

  @Override
  public @Nullable BreakerCall enter() {
    return this == OPEN ? null : result -> {};
  }

  @Override
  public long refusesFor() {
    return this == OPEN ? GUESS_MICROS : 0;
  }
}
