package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.Sender;
import dev.weir.http.Refusal.Cause;
import dev.weir.rule.Mode;
import org.jspecify.annotations.Nullable;

/** The steps of the {@link Pipeline}, in order. */
enum Stage {
  /**
   * What refuses without asking the store: the rule's mode, the load, and a breaker that is open.
   */
  SWITCHES,
  /** One store call for all limits, ban checks and {@code concurrency-per-client}. */
  CHARGE,
  /** This node's {@code concurrency} slots. */
  SLOTS,
  /** Last, so that a request which something else refuses does not use up a probe. */
  BREAKER;

  /** For a request or call whose end will be reported. */
  static final Stage[] ALL = values();

  /** For one whose end will not be, and which therefore can hold nothing. */
  static final Stage[] HOLDING_NOTHING = {SWITCHES, CHARGE};

  /** For a plain limit, and for a WebSocket message, whose connection has passed the others. */
  static final Stage[] CHARGE_ONLY = {CHARGE};

  /** Nobody knows when a rule in degrade mode is switched back, so this is a guess. */
  private static final long DEGRADED_RETRY_MICROS = 30_000_000;

  /** Whether leaving this stage out could change what the rule decides. Shortcuts go by this. */
  boolean isNeededBy(CompiledRule compiled) {
    RuleComponents components = compiled.components;
    return switch (this) {
      case SWITCHES -> compiled.rule().mode() != Mode.ENFORCE || components.shedder != null;
      case CHARGE -> compiled.counters().findAny().isPresent();
      case SLOTS -> components.bulkhead != null;
      case BREAKER -> components.breaker != null;
    };
  }

  /**
   * Returns the rule that refuses, if one does.
   *
   * @param withEarlier those rules and the ones of earlier runs, which lack their slots after a
   *     wait
   */
  @Nullable AppliedRule run(Admission admission, AppliedRules rules, AppliedRules withEarlier) {
    return switch (this) {
      case SWITCHES -> checkSwitches(admission, rules);
      case CHARGE -> ChargeStage.run(admission, rules);
      case SLOTS -> SlotStage.run(admission, withEarlier);
      case BREAKER -> enterBreakers(admission, withEarlier);
    };
  }

  private static @Nullable AppliedRule checkSwitches(Admission admission, AppliedRules rules) {
    AppliedRule slowest = null;
    for (int i = 0; i < rules.size(); i++) {
      AppliedRule rule = rules.get(i);
      Breaker breaker = rule.compiled.components.breaker;
      long openFor = breaker == null ? 0 : breaker.refusesFor(admission.sender(rule, breaker));
      if (refuseIfUnavailable(rule, openFor)
          && (slowest == null || rule.retryIn() > slowest.retryIn())) {
        slowest = rule;
      }
    }
    return slowest;
  }

  /** Refuses for the rule's mode, the load or an open breaker. Returns whether it has. */
  static boolean refuseIfUnavailable(AppliedRule rule, long openFor) {
    RuleComponents components = rule.compiled.components;
    long shedFor = components.shedder == null ? 0 : components.shedder.refusesFor();

    if (rule.mode() == Mode.DEGRADE) {
      rule.refuse(Cause.DEGRADED, DEGRADED_RETRY_MICROS);
    } else if (shedFor > 0 || openFor > 0) {
      rule.refuse(openFor >= shedFor ? Cause.BREAKER : Cause.LOAD, Math.max(openFor, shedFor));
    } else {
      return false;
    }
    return true;
  }

  private static @Nullable AppliedRule enterBreakers(
      Admission admission, AppliedRules withEarlier) {
    for (int i = 0; i < withEarlier.size(); i++) {
      HeldResources held = withEarlier.get(i).held;
      Breaker breaker = held == null ? null : held.wantedBreaker();
      if (held != null && breaker != null) {
        AppliedRule rule = withEarlier.get(i);
        Sender sender = admission.sender(rule, breaker);
        held.breakerCall = breaker.enter(sender);
        if (held.breakerCall == null) {
          long openFor = breaker.refusesFor(sender); // 0 if it has had its share of the probes
          return openFor > 0
              ? rule.refuse(Cause.BREAKER, openFor)
              : rule.refuseForNow(Cause.BREAKER);
        }
      }
    }
    return null;
  }
}
