package dev.weir;

import dev.weir.engine.Guard;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One rule, for Java callers; safe to keep and to share between threads. A key shares its count
 * with requests whose one {@code by} source gives exactly that key.
 */
public final class Limiter {
  private final Guard guard;

  private final long usualCost;
  private final @Nullable Counter only;
  private final Consumer<Charge> direct;

  Limiter(Guard guard) {
    this.guard = guard;
    this.usualCost = guard.rule().cost();
    this.only = guard.onlyCounter();
    this.direct = only == null ? guard.store()::charge : guard.store().direct(only);
  }

  /** Takes the rule's {@code cost} for this key, if all of the rule's limits allow it. */
  public Decision tryAcquire(String key) {
    return tryAcquire(key, usualCost);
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
    if (only != null) {
      var single = new Verdict.Single(only, guard.client(key), cost);
      direct.accept(single);
      return single;
    }
    Mode mode = guard.rule().mode();
    if (mode == Mode.OFF || mode == Mode.DEGRADE) {
      return new Verdict(mode == Mode.OFF);
    }
    Charge[] charges = guard.charges(key, cost);
    return new Verdict(guard.take(charges), charges);
  }
}
