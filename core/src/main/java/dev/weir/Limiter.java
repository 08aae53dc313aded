package dev.weir;

import dev.weir.engine.Demand;
import dev.weir.engine.Guard;
import dev.weir.rule.Source;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One rule, for Java callers; safe to keep and to share between threads. A key shares its count
 * with requests whose one {@code by} source gives exactly that key.
 *
 * <p>{@code tryAcquire} takes permits, and is refused while the rule {@linkplain #isDegraded is
 * degraded}. Slots and a breaker's count need to know when the work ends, and so {@link #call}.
 */
public final class Limiter extends Calls {
  private static final Duration LONGEST_WAIT = Duration.ofDays(365);

  private final Guard guard;
  private final long usualCost;
  private final @Nullable Counter only;
  private final Consumer<Charge> direct;

  Limiter(Guard guard) {
    super(guard, Source.EVERYONE);
    this.guard = guard;
    this.usualCost = guard.rule().cost();
    this.only = guard.onlyCounter();
    Store store = guard.services().store();
    this.direct = only == null ? store::charge : store.direct(only);
  }

  boolean isOf(Guard other) {
    return guard == other;
  }

  /** Takes the rule's {@code cost} for this key, if all of the rule's limits allow it now. */
  public Decision tryAcquire(String key) {
    return tryAcquire(key, usualCost);
  }

  /**
   * Takes this many permits for this key, or none. A cost of 0 only reports the usage.
   *
   * @throws IllegalArgumentException if the cost is negative
   */
  public Decision tryAcquire(String key, long cost) {
    if (only == null) {
      return tryAcquire(key, cost, Duration.ZERO);
    }
    check(key, cost);
    var single = new Verdict.Single(only, guard.client(key), cost);
    direct.accept(single);
    return single;
  }

  /** As {@link #tryAcquire(String, long, Duration)}, with the rule's {@code cost}. */
  public Decision tryAcquire(String key, Duration timeout) {
    return tryAcquire(key, usualCost, timeout);
  }

  /**
   * Waits up to the timeout for the permits, and not at all if they are known to come too late.
   * Under a {@code burst} or {@code paced} limit, waiters are served in order of arrival. An
   * interrupt refuses the call, and stays set.
   */
  public Decision tryAcquire(String key, long cost, Duration timeout) {
    check(key, cost);
    Duration wait =
        timeout.isNegative()
            ? Duration.ZERO
            : timeout.compareTo(LONGEST_WAIT) > 0 ? LONGEST_WAIT : timeout;
    Demand demand = guard.demand(key, cost, wait);
    return guard.permit(demand)
        ? new Verdict(0, demand.charges())
        : new Verdict(demand.retryIn(), demand.charges());
  }

  private static void check(String key, long cost) {
    Objects.requireNonNull(key, "key");
    if (cost < 0) {
      throw new IllegalArgumentException("a cost cannot be negative: " + cost);
    }
  }

  /** Calls that are counted under this key. This object's own calls all share one. */
  public Calls forKey(String key) {
    return new Calls(guard, Objects.requireNonNull(key, "key"));
  }

  /** Whether the rule's mode, the load or its breaker has switched it off. Charges nothing. */
  public boolean isDegraded() {
    return guard.isDegraded();
  }

  /** The requests and calls that hold one of the rule's {@code concurrency} slots on this node. */
  public int inFlight() {
    return guard.inFlight();
  }

  /** The requests and calls that wait in the rule's queue on this node. */
  public int waiting() {
    return guard.waiting();
  }
}
