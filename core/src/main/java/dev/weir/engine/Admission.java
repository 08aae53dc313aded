package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.Result;
import dev.weir.concurrency.Bulkhead;
import dev.weir.http.Refusal.Cause;
import dev.weir.rate.Charges;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import dev.weir.wait.Places.Place;
import dev.weir.wait.Waiting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One request through the stages, all or nothing. Each stage returns the demand that it refuses.
 */
final class Admission {
  /** Nobody knows when a slot comes free. */
  static final long GUESS_MICROS = 1_000_000;

  private final Waiting waiting;
  private final Store store;
  private final AppliedRules demands;
  private final AppliedRules all;
  private final Deadline deadline;

  /** {@code all} has the demands, and those that the request has met at earlier gates. */
  Admission(
      Waiting waiting, Store store, AppliedRules demands, AppliedRules all, Deadline deadline) {
    this.deadline = deadline;
    this.waiting = waiting;
    this.store = store;
    this.demands = demands;
    this.all = all;
  }

  /** Meets all demands and returns null; or none, and returns the one that answers. */
  @Nullable AppliedRule admit() {
    try {
      return undoIf(stages());
    } catch (RuntimeException | Error e) {
      AppliedRule.undo(demands, store);
      throw e;
    }
  }

  private @Nullable AppliedRule stages() {
    AppliedRule unmet = switches();
    if (unmet != null) {
      return unmet;
    }
    boolean holds = openHolds();
    unmet = rate();
    if (unmet != null || !holds) {
      return unmet;
    }
    unmet = slots();
    return unmet != null ? unmet : breakers();
  }

  /** As {@link #admit}, for a caller who reports no end and so can hold nothing. */
  @Nullable AppliedRule permit() {
    AppliedRule unmet = switches();
    return undoIf(unmet != null ? unmet : rate());
  }

  private @Nullable AppliedRule undoIf(@Nullable AppliedRule unmet) {
    if (unmet != null) {
      unmet.end(Result.NEUTRAL);
      AppliedRule.undo(demands, store);
    }
    return unmet;
  }

  /** Mode, load and open breakers: what can refuse without asking the store. */
  private @Nullable AppliedRule switches() {
    AppliedRule slowest = null;
    for (int i = 0; i < demands.size(); i++) {
      AppliedRule demand = demands.get(i);
      if (demand.compiled.switchesOff(demand)
          && (slowest == null || demand.retryIn() > slowest.retryIn())) {
        slowest = demand;
      }
    }
    return slowest;
  }

  /** Returns whether the request holds anything, from this gate or an earlier one. */
  private boolean openHolds() {
    for (int i = 0; i < demands.size(); i++) {
      demands.get(i).openHold();
    }
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).hold != null) {
        return true;
      }
    }
    return false;
  }

  /**
   * Takes all permits and leases in one store call. If only buckets refuse, it may wait for their
   * turns; the other limits are charged after that, when the request really starts.
   */
  @Nullable AppliedRule rate() {
    for (int i = 0; i < demands.size(); i++) {
      demands.get(i).ask(store);
    }
    AppliedRule unmet = charge(false);
    // A place in the queue comes before a turn: a turn that is given back may be lost.
    while (unmet != null && unmet.longestWait > 0 && allCanWait()) {
      // For the same reason, nobody loses a place for a bucket that all share.
      String client = unmet.compiled.keys.tellsClientsApart() ? unmet.client : null;
      try (Place place = unmet.compiled.enterQueue(client)) {
        AppliedRule late = place == null ? unmet : awaitTurn(unmet, place);
        if (late != null) {
          return late;
        }
      }
      unmet = charge(false);
    }
    return unmet;
  }

  private @Nullable AppliedRule awaitTurn(AppliedRule unmet, Place place) {
    demands.forEach(demand -> demand.reserve(deadline.left(demand)));
    Map<Charge, AppliedRule> reserved = new LinkedHashMap<>();
    demands.forEach(d -> Stream.of(d.wanted(true)).forEach(charge -> reserved.put(charge, d)));
    AppliedRule late = charge(true);
    if (late != null) {
      return late;
    }
    stepBack();
    reserved.keySet().removeIf(receipt -> receipt.turnIn() == 0);
    List<ReservedTurn> turns =
        reserved.entrySet().stream()
            .map(each -> new ReservedTurn(each.getValue(), each.getKey()))
            .toList();
    try {
      turns.forEach(ReservedTurn::begin);
      LongSupplier due =
          () -> turns.stream().mapToLong(ReservedTurn::due).max().orElseGet(waiting::now);
      waiting.await(place::isLost, due);
      if (due.getAsLong() <= waiting.now()) {
        return null;
      }
      turns.forEach(ReservedTurn::abandon);
      return unmet.refuse(Cause.BUSY, GUESS_MICROS);
    } finally {
      turns.forEach(ReservedTurn::end);
    }
  }

  private @Nullable AppliedRule charge(boolean turnsOnly) {
    Charge[] charges = AppliedRule.NOTHING;
    for (int i = 0; i < demands.size(); i++) {
      charges = Charges.concat(charges, demands.get(i).wanted(turnsOnly));
    }
    boolean isTaken = charges.length == 0 || store.charge(charges);
    AppliedRule slowest = null;
    for (int i = 0; i < demands.size(); i++) {
      AppliedRule demand = demands.get(i);
      if (isTaken) {
        demand.granted();
      } else if (demand.readCharges() > (slowest == null ? 0 : slowest.retryIn())) {
        slowest = demand;
      }
    }
    return isTaken || slowest != null ? slowest : demands.get(0).refuse(Cause.STORE, GUESS_MICROS);
  }

  private boolean allCanWait() {
    for (AppliedRule demand : demands) {
      if (demand.hold != null && demand.hold.lease != null && !demand.hold.lease.fits()) {
        return false;
      }
      for (Charge charge : demand.charges) {
        boolean hasTurns = charge.counter().limit().isBucket() && !charge.isUnavailable();
        if (!charge.fits() && (!hasTurns || charge.retryIn() > deadline.left(demand))) {
          return false;
        }
      }
    }
    return true;
  }

  /** The narrowest first, so that a flood at a narrow bulkhead never touches a wider one. */
  private @Nullable AppliedRule slots() {
    for (AppliedRule next = narrowest(); next != null; next = narrowest()) {
      HeldResources hold = Objects.requireNonNull(next.hold);
      Bulkhead bulkhead = Objects.requireNonNull(hold.wantedSlot());
      if (!bulkhead.tryEnter() && !awaitSlot(next, bulkhead) && !awaitFinishing(next, bulkhead)) {
        return next.refuse(Cause.BUSY, GUESS_MICROS);
      }
      hold.gotSlot(bulkhead);
    }
    return null;
  }

  /** Of the demands that lack a slot, the one with the smallest bulkhead. */
  private @Nullable AppliedRule narrowest() {
    AppliedRule narrowest = null;
    long size = Long.MAX_VALUE;
    for (AppliedRule demand : all) {
      HeldResources hold = holdOf(demand);
      Bulkhead bulkhead = hold == null ? null : hold.wantedSlot();
      if (bulkhead != null && bulkhead.size() < size) {
        narrowest = demand;
        size = bulkhead.size();
      }
    }
    return narrowest;
  }

  private boolean awaitSlot(AppliedRule demand, Bulkhead bulkhead) {
    Place place = deadline.left(demand) > 0 ? demand.compiled.enterQueue(demand.waiter()) : null;
    if (place == null) {
      return false;
    }
    try (place) {
      stepBack();
      return bulkhead.enter(deadline.end(demand), place::isLost);
    }
  }

  private static boolean awaitFinishing(AppliedRule demand, Bulkhead bulkhead) {
    return demand instanceof HttpAppliedRule
        && demand.mode() == Mode.ENFORCE
        && bulkhead.enterAfterFinishing();
  }

  /**
   * A waiter holds no slot, or one full bulkhead would fill the others; and its wait is no slow
   * call.
   */
  private void stepBack() {
    for (AppliedRule demand : all) {
      HeldResources hold = holdOf(demand);
      if (hold != null) {
        hold.stepBack();
      }
    }
  }

  /** Null for a shadow rule beside others, since that goes through the stages on its own. */
  private @Nullable HeldResources holdOf(AppliedRule demand) {
    return demand.mode() == Mode.SHADOW && !demands.contains(demand) ? null : demand.hold;
  }

  private @Nullable AppliedRule breakers() {
    for (AppliedRule demand : all) {
      HeldResources hold = holdOf(demand);
      Breaker breaker = hold == null ? null : hold.wantedTicket();
      if (hold != null && breaker != null) {
        hold.ticket = breaker.enter();
        if (hold.ticket == null) {
          return demand.refuse(Cause.BREAKER, Math.max(1, breaker.refusesFor()));
        }
      }
    }
    return null;
  }
}
