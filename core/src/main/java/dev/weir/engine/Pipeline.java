package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.BreakerCall;
import dev.weir.breaker.CallResult;
import dev.weir.breaker.Sender;
import dev.weir.http.Refusal.Cause;
import dev.weir.http.RefusedException;
import dev.weir.rate.CompiledLimits;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import org.jspecify.annotations.Nullable;

/**
 * Decides every HTTP request, WebSocket message and Java call.
 *
 * <p>All enforced rules go through the {@linkplain Stage stages} together. If a stage refuses for
 * one rule, everything taken so far is given back, for all rules. The request may then wait and try
 * again, or go on without that rule if its fallback is {@code proceed}. Rules in shadow mode go
 * through the same stages afterwards, each on its own, and their refusals are only counted.
 *
 * <p>Two Java calls are so short that the objects of a whole run would double their time. They have
 * shortcuts at the end of this class, for rules that need only one stage.
 */
public final class Pipeline {
  private Pipeline() {}

  /** Decides the rules that have been added since the last run. Returns the one that refuses. */
  static @Nullable AppliedRule run(Admission admission) {
    boolean isAdmitted = false;
    try {
      AppliedRule refused;
      while ((refused = attempt(admission, admission.enforced(), admission.allEnforced()))
          != null) {
        if (!admission.awaitRetry(refused)) {
          refused = admission.enforced().applyBans(refused, admission.store);
          if (!admission.answerRefusal(refused)) {
            return refused;
          }
          admission.skip(refused.compiled);
        }
      }
      AppliedRules shadows = admission.shadows();
      for (int i = 0; i < shadows.size(); i++) {
        runShadow(admission, shadows.get(i));
      }
      isAdmitted = true;
      return null;
    } finally {
      admission.endRun(isAdmitted);
    }
  }

  /** A rule of an earlier run only takes the slot again that a wait has given up. */
  private static void runShadow(Admission admission, AppliedRule shadow) {
    AppliedRules one = AppliedRules.NONE.plus(shadow);
    boolean isNew = admission.undecided().contains(shadow);
    AppliedRule refused = attempt(admission, isNew ? one : AppliedRules.NONE, one);
    if (refused != null) {
      one.applyBans(refused, admission.store).countRefused(null);
    }
  }

  /**
   * Takes all that the rules ask and returns null; or nothing, and returns the one that refuses.
   */
  private static @Nullable AppliedRule attempt(
      Admission admission, AppliedRules rules, AppliedRules withEarlier) {
    boolean isPlain = withEarlier.size() == 1 && withEarlier.get(0).compiled.needsOnlyLimits;
    for (Stage stage : isPlain ? Stage.CHARGE_ONLY : admission.stages) {
      AppliedRule refused = stage.run(admission, rules, withEarlier);
      if (refused != null) {
        refused.end(CallResult.NEUTRAL);
        rules.undo(admission.store);
        return refused;
      }
    }
    return null;
  }

  /**
   * Admits a Java call, which holds its slot until {@link AppliedRule#end}.
   *
   * @throws RefusedException if the rule refuses
   */
  public static AppliedRule admitCall(
      CompiledRule compiled, String key, @Nullable Sender sender, @Nullable String plan) {
    var admission =
        new Admission(compiled.services(), Stage.ALL) {
          @Override
          @Nullable Sender sender(AppliedRule rule, Breaker breaker) {
            return sender;
          }
        };
    AppliedRule applied = compiled.apply(key, plan, compiled.rule().cost(), null);
    admission.add(applied);
    if (run(admission) != null) {
      throw new RefusedException(applied.refusal());
    }
    admission.countAllowed();
    return applied;
  }

  /** The counter for {@link #chargeOnly}, if one charge is all that {@code tryAcquire} needs. */
  public static @Nullable Counter onlyCounter(CompiledRule compiled, CompiledLimits limits) {
    return compiled.needsOnlyLimits && !compiled.live.lines.hasAny() ? limits.only() : null;
  }

  /** The shortcut for a rule that has an {@link #onlyCounter}. The charge tells the result. */
  public static void chargeOnly(CompiledRule compiled, CompiledLimits limits, Charge charge) {
    limits.chargeOnly(charge);
    if (charge.cost() == 0) {
      return;
    }
    if (charge.fits()) {
      compiled.stats.allowed.increment();
    } else {
      Cause cause = charge.isUnavailable() ? Cause.STORE : Cause.LIMIT;
      String client = charge.client();
      compiled.stats.refused(cause, null, client, charge, () -> compiled.label(client));
    }
  }

  /** The shortcut for a call that needs only a breaker; null if it needs more, or that refuses. */
  public static @Nullable BreakerCall enterOnlyBreaker(
      CompiledRule compiled, @Nullable Sender sender) {
    Breaker breaker = compiled.needsOnlyBreaker ? compiled.breaker() : null;
    BreakerCall breakerCall = breaker == null ? null : breaker.enter(sender);
    if (breakerCall != null) {
      compiled.stats.allowed.increment();
    }
    return breakerCall;
  }
}
