package dev.weir.engine;

import dev.weir.http.Refusal.Cause;
import dev.weir.rate.Charges;
import dev.weir.rate.CompiledLimits;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.wait.Place;
import dev.weir.wait.Waiters;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the permits of all rules in one store call, which grants all of them or none.
 *
 * <p>If only buckets refuse and the rules have a {@code wait}, the request reserves a turn in each
 * of those buckets and sleeps until the last has come. Its other limits are charged after that,
 * when it really starts.
 */
final class ChargeStage {
  private ChargeStage() {}

  static @Nullable AppliedRule run(Admission admission, AppliedRules rules) {
    for (int i = 0; i < rules.size(); i++) {
      AppliedRule rule = rules.get(i);
      if (admission.refusesBeforeCharge(rule)) {
        return rule;
      }
      if (admission.mayHold()) {
        rule.beginHolding();
      }
      rule.makeCharges(admission.store);
    }
    AppliedRule refused = charge(admission, rules, false);
    return refused == null ? null : waitIfAllowed(refused, admission, rules);
  }

  private static @Nullable AppliedRule charge(
      Admission admission, AppliedRules rules, boolean turnsOnly) {
    Charge[] charges = AppliedRule.NO_CHARGES;
    for (int i = 0; i < rules.size(); i++) {
      charges = Charges.concat(charges, rules.get(i).wantedCharges(turnsOnly));
    }
    if (charges.length > 0 && !take(charges, rules.get(0).limits, admission)) {
      return slowest(rules);
    }
    for (int i = 0; i < rules.size(); i++) {
      rules.get(i).chargesTaken();
    }
    return null;
  }

  private static boolean take(Charge[] charges, CompiledLimits limits, Admission admission) {
    if (charges.length == 1
        && charges[0].counter() == limits.only()
        && admission.store == admission.services.store) {
      limits.chargeOnly(charges[0]); // which saves the memory store a look-up
      return charges[0].fits();
    }
    return admission.store.charge(charges);
  }

  /**
   * Of the rules that refuse, the one with the longest wait answers, so that Retry-After is true.
   */
  private static AppliedRule slowest(AppliedRules rules) {
    AppliedRule slowest = null;
    for (int i = 0; i < rules.size(); i++) {
      if (rules.get(i).chargesRefused() > (slowest == null ? 0 : slowest.retryIn())) {
        slowest = rules.get(i);
      }
    }
    return slowest != null ? slowest : rules.get(0).refuseForNow(Cause.STORE);
  }

  private static @Nullable AppliedRule waitIfAllowed(
      AppliedRule first, Admission admission, AppliedRules rules) {
    AppliedRule refused = first;
    while (refused != null
        && refused.longestWait > 0
        && isWithinShare(refused, admission)
        && canAllWait(admission, rules)) {
      // A turn that is given back may be lost. So the place in the queue is taken first, and in a
      // bucket that all clients share, no waiter is pushed out for another client.
      String key = refused.compiled.keys.tellsClientsApart() ? refused.client : null;
      try (Place place = refused.compiled.enterQueue(refused.sender(), key)) {
        AppliedRule late = place == null ? refused : awaitTurns(refused, place, admission, rules);
        if (late != null) {
          return late;
        }
      }
      refused = charge(admission, rules, false);
    }
    return refused;
  }

  /** In a bucket that all clients share, one sender must not take every turn within the wait. */
  private static boolean isWithinShare(AppliedRule rule, Admission admission) {
    if (rule.compiled.keys.tellsClientsApart() || !(rule instanceof HttpAppliedRule)) {
      return true;
    }
    double turnsLeft = Integer.MAX_VALUE;
    for (Charge charge : rule.charges) {
      Limit limit = charge.counter().limit();
      if (!charge.fits() && limit.isBucket()) {
        double apart = (double) limit.periodMicros() * charge.cost() / limit.count();
        turnsLeft = Math.min(turnsLeft, 1 + (admission.waitLeft(rule) - charge.retryIn()) / apart);
      }
    }
    return rule.compiled.mayTakeTurn(rule.sender(), (long) Math.max(0, turnsLeft));
  }

  private static boolean canAllWait(Admission admission, AppliedRules rules) {
    for (AppliedRule rule : rules) {
      if (rule.held != null && rule.held.lease != null && !rule.held.lease.fits()) {
        return false;
      }
      for (Charge charge : rule.charges) {
        boolean hasTurns = charge.counter().limit().isBucket() && !charge.isUnavailable();
        if (!charge.fits() && (!hasTurns || charge.retryIn() > admission.waitLeft(rule))) {
          return false;
        }
      }
    }
    return true;
  }

  private static @Nullable AppliedRule awaitTurns(
      AppliedRule refused, Place place, Admission admission, AppliedRules rules) {
    Map<Charge, AppliedRule> reserved = new LinkedHashMap<>();
    for (AppliedRule rule : rules) {
      rule.reserveTurns(admission.waitLeft(rule));
      Stream.of(rule.wantedCharges(true)).forEach(charge -> reserved.put(charge, rule));
    }
    AppliedRule late = charge(admission, rules, true);
    if (late != null) {
      return late;
    }
    admission.rules().releaseForWait();
    List<ReservedTurn> turns =
        reserved.entrySet().stream()
            .filter(each -> each.getKey().turnIn() > 0)
            .map(each -> new ReservedTurn(each.getValue(), each.getKey()))
            .toList();
    Waiters waiters = admission.services.waiters;
    try {
      turns.forEach(ReservedTurn::begin);
      LongSupplier due =
          () -> turns.stream().mapToLong(ReservedTurn::due).max().orElseGet(waiters::now);
      waiters.await(place::isLost, due);
      if (due.getAsLong() <= waiters.now()) {
        return null;
      }
      turns.forEach(ReservedTurn::abandon);
      return refused.refuseForNow(Cause.BUSY);
    } finally {
      turns.forEach(ReservedTurn::end);
    }
  }
}
