package dev.weir.engine;

import dev.weir.concurrency.Bulkhead;
import dev.weir.http.Refusal.Cause;
import dev.weir.rule.Mode;
import dev.weir.wait.WaitQueue.Place;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes a slot in each rule's bulkhead. The smallest comes first, so that a flood at a small
 * bulkhead never touches a larger one. A request that has to wait gives up the slots that it has.
 */
final class SlotStage {
  private SlotStage() {}

  static @Nullable AppliedRule run(Admission admission, AppliedRules allEnforced) {
    for (AppliedRule next = smallest(allEnforced); next != null; next = smallest(allEnforced)) {
      HeldResources held = Objects.requireNonNull(next.held);
      Bulkhead bulkhead = Objects.requireNonNull(held.wantedSlot());
      if (!bulkhead.tryEnter()
          && !awaitInQueue(next, bulkhead, admission, allEnforced)
          && !awaitFinishing(next, bulkhead, allEnforced)) {
        return next.refuseForNow(Cause.BUSY);
      }
      held.gotSlot(bulkhead);
    }
    return null;
  }

  /** Of the rules that lack a slot, the one with the smallest bulkhead. */
  private static @Nullable AppliedRule smallest(AppliedRules allEnforced) {
    AppliedRule smallest = null;
    long size = Long.MAX_VALUE;
    for (int i = 0; i < allEnforced.size(); i++) {
      HeldResources held = allEnforced.get(i).held;
      Bulkhead bulkhead = held == null ? null : held.wantedSlot();
      if (bulkhead != null && bulkhead.size() < size) {
        smallest = allEnforced.get(i);
        size = bulkhead.size();
      }
    }
    return smallest;
  }

  private static boolean awaitInQueue(
      AppliedRule rule, Bulkhead bulkhead, Admission admission, AppliedRules allEnforced) {
    Place place = admission.waitLeft(rule) > 0 ? rule.compiled.enterQueue(rule.queueKey()) : null;
    if (place == null) {
      return false;
    }
    try (place) {
      allEnforced.releaseForWait();
      return bulkhead.enter(admission.waitEnd(rule), place::isLost);
    }
  }

  private static boolean awaitFinishing(
      AppliedRule rule, Bulkhead bulkhead, AppliedRules allEnforced) {
    return rule instanceof HttpAppliedRule
        && rule.mode() == Mode.ENFORCE
        && bulkhead.enterAfterFinishing(allEnforced::releaseForWait);
  }
}
