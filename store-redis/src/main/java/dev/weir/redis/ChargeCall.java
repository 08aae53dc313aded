package dev.weir.redis;

import dev.weir.store.Charge;
import dev.weir.store.RemoteStore.Action;

/** One request's charges in one slot. */
final class ChargeCall extends ScriptCall<Boolean> {
  final Action action;
  final Charge[] charges;

  boolean fit;

  /** Whether it was merged with others and their total was refused, so it must be sent alone. */
  boolean mustGoAlone;

  ChargeCall(Action action, Charge[] charges, int slot) {
    super(slot);
    this.action = action;
    this.charges = charges;
  }

  /** Whether the two can be charged as one, as on a hot key. */
  boolean canJoin(ChargeCall other) {
    return isPlain() && other.isPlain() && charges[0].asksTheSameAs(other.charges[0]);
  }

  private boolean isPlain() {
    return action == Action.TAKE
        && charges.length == 1
        && charges[0].longestWait() == 0
        && !mustGoAlone;
  }

  @Override
  boolean mayBeLarge() {
    return false;
  }

  @Override
  void complete() {
    answer.complete(fit);
  }
}
