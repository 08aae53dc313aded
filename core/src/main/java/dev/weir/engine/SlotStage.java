package dev.weir.engine;

import dev.weir.concurrency.Bulkhead;
import dev.weir.http.Refusal.Cause;
import dev.weir.rule.Mode;
import dev.weir.wait.Place;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes a slot in each rule's bulkhead. The smallest comes first, so that a flood at a small
 * bulkhead never touches a larger one. A request that has to wait gives up the slots that it has.
 */
final class SlotStage {
  private SlotStage() {}

  static @Nullable AppliedRule run(Admission admission, AppliedRules rules) {
    for (AppliedRule next = smallest(rules); next != null; next = smallest(rules)) {
      HeldResources held = Objects.requireNonNull(next.held);
      Bulkhead bulkhead = Objects.requireNonNull(held.wantedSlot());
      if (!bulkhead.tryEnter()
          && !awaitInQueue(next, bulkhead, admission)
          && !awaitFinishing(next, bulkhead, admission)) {
        return next.refuseForNow(Cause.BUSY);
      }
      held.gotSlot(bulkhead);
    }
    return null;
  }

  /** Of the rules that lack a slot, the one with the smallest bulkhead. */
  private static @Nullable AppliedRule smallest(AppliedRules rules) {
    AppliedRule smallest = null;
    long size = Long.MAX_VALUE;
    for (int i = 0; i < rules.size(); i++) {
      HeldResources held = rules.get(i).held;
      Bulkhead bulkhead = held == null ? null : held.wantedSlot();
      if (bulkhead != null && bulkhead.size() < size) {
        smallest = rules.get(i);
        size = bulkhead.size();
      }
    }
    return smallest;
  }

  private static boolean awaitInQueue(AppliedRule rule, Bulkhead bulkhead, Admission admission) {
    Place place =
        admission.waitLeft(rule) > 0
            ? rule.compiled.enterQueue(rule.sender(), rule.queueKey())
            : null;
    if (place == null) {
      return false;
    }
    try (place) {
      admission.rules().releaseForWait();
      return bulkhead.enter(admission.waitEnd(rule), place::isLost);
    }
  }

  private static boolean awaitFinishing(AppliedRule rule, Bulkhead bulkhead, Admission admission) {
    return rule instanceof HttpAppliedRule
        && rule.mode() == Mode.ENFORCE
        && bulkhead.enterAfterFinishing(admission.rules()::releaseForWait);
  }
}
