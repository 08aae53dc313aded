package dev.weir;

import dev.weir.engine.Guard;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import java.util.Objects;

/**
 * One rule, for Java callers; safe to keep and to share between threads. A key shares its count
 * with requests whose one {@code by} source gives exactly that key.
 */
public final class Limiter {
  private final Guard guard;

  Limiter(Guard guard) {
    this.guard = guard;
  }

  /** Takes the rule's {@code cost} for this key, if all of the rule's limits allow it. */
  public Decision tryAcquire(String key) {
    return tryAcquire(key, guard.rule().cost());
  }

  /**
   * Takes this many permits for this key, or none. A cost of 0 only reports the usage.
   *
   * @throws IllegalArgumentException if the cost is negative
   */
  public Decision tryAcquire(String key, long cost) {
    Objects.requireNonNull(key, "key");
    if (cost < 0) {
      throw new IllegalArgumentException("a cost cannot be negative: " + cost);
    }
    Mode mode = guard.rule().mode();
    if (mode == Mode.OFF || mode == Mode.DEGRADE) {
      return new Decision(mode == Mode.OFF, new Charge[0]);
    }
    Charge[] charges = guard.charges(key, cost);
    return new Decision(guard.take(charges), charges);
  }
}
