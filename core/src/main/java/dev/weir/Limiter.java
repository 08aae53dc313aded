package dev.weir;

import dev.weir.control.Client;
import dev.weir.engine.Acquisition;
import dev.weir.engine.AppliedRule;
import dev.weir.engine.CompiledRule;
import dev.weir.engine.LiveRule;
import dev.weir.engine.Pipeline;
import dev.weir.http.Refusal.Cause;
import dev.weir.rate.CompiledLimits;
import dev.weir.store.Counter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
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

  Limiter(LiveRule rule, @Nullable String plan) {
    super(rule, plan, null);
  }

  /** This rule with the limits of a plan. One that it does not list gets its {@code limit}. */
  public Limiter plan(@Nullable String plan) {
    return new Limiter(rule, plan);
  }

  /** Takes the rule's {@code cost} for this key, if all of the rule's limits allow it now. */
  public Decision tryAcquire(String key) {
    CompiledRule compiled = rule.compiled();
    return tryAcquire(compiled, key, compiled.rule().cost());
  }

  /**
   * Takes this many permits for this key, or none. A cost of 0 only reports the usage.
   *
   * @throws IllegalArgumentException if the cost is negative
   */
  public Decision tryAcquire(String key, long cost) {
    return tryAcquire(rule.compiled(), key, cost);
  }

  private Decision tryAcquire(CompiledRule compiled, String key, long cost) {
    check(key, cost);
    CompiledLimits limits = compiled.plans().of(plan);
    Counter only = Pipeline.onlyCounter(compiled, limits);
    if (only == null) {
      return decide(new Acquisition(rule, key, plan, cost, null));
    }
    var single = new ChargeDecision.Single(only, compiled.client(key), cost);
    Pipeline.chargeOnly(compiled, limits, single);
    return single;
  }

  /** As {@link #tryAcquire(String, long, Duration)}, with the rule's {@code cost}. */
  public Decision tryAcquire(String key, Duration timeout) {
    return tryAcquire(key, rule.compiled().rule().cost(), timeout);
  }

  /**
   * Waits up to the timeout for the permits, and not at all if they are known to come too late. A
   * client's waiters are served in order of arrival. An interrupt, also one from before the call,
   * refuses it and stays set.
   */
  public Decision tryAcquire(String key, long cost, Duration timeout) {
    check(key, cost);
    Duration wait =
        timeout.isNegative()
            ? Duration.ZERO
            : timeout.compareTo(LONGEST_WAIT) > 0 ? LONGEST_WAIT : timeout;
    return decide(new Acquisition(rule, key, plan, cost, wait));
  }

  private static Decision decide(Acquisition acquisition) {
    boolean isAllowed = acquisition.run();
    AppliedRule applied = acquisition.applied();
    return isAllowed
        ? new ChargeDecision(0, false, applied.charges())
        : new ChargeDecision(
            Math.max(1, applied.retryIn()), applied.cause() == Cause.BAN, applied.charges());
  }

  private static void check(String key, long cost) {
    Objects.requireNonNull(key, "key");
    if (cost < 0) {
      throw new IllegalArgumentException("a cost cannot be negative: " + cost);
    }
  }

  /**
   * Calls that are counted under this key, which is also their client for a breaker. This object's
   * own calls all share one.
   */
  public Calls forKey(String key) {
    return new Calls(rule, plan, Objects.requireNonNull(key, "key"));
  }

  /**
   * One client, to read, reset or ban: by the key that Java code gives, or by one value for each of
   * the rule's {@code by} sources.
   */
  public Client client(String... values) {
    CompiledRule compiled = rule.compiled();
    String client = compiled.client(List.of(values));
    return new Client(rule, plan, client, compiled.label(client));
  }

  /** Whether the rule's mode, the load or its breaker has switched it off. Charges nothing. */
  public boolean isDegraded() {
    return rule.compiled().isDegraded();
  }

  /** The requests and calls that hold one of the rule's {@code concurrency} slots on this node. */
  public int inFlight() {
    return rule.compiled().inFlight();
  }

  /** The requests and calls that wait in the rule's queue on this node. */
  public int waiting() {
    return rule.compiled().waiting();
  }
}
