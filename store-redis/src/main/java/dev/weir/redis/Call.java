package dev.weir.redis;

import dev.weir.store.Charge;
import dev.weir.store.RemoteStore.Action;
import java.util.concurrent.CompletableFuture;

/** One request's charges in one slot, on their way to Redis. One thread has it at a time. */
final class Call {
  final Action action;
  final Charge[] charges;
  final int slot;
  final CompletableFuture<Boolean> answer = new CompletableFuture<>();

  /** How often Redis has sent it elsewhere, or asked for it again. */
  int detours;

  boolean isAsking;
  boolean fit;

  /** Whether it was refused together with others, and so must ask by itself. */
  boolean isApart;

  private long firstDetourAt;

  Call(Action action, Charge[] charges, int slot) {
    this.action = action;
    this.charges = charges;
    this.slot = slot;
  }

  /** Whether the two can be charged as one, as on a hot key. */
  boolean canJoin(Call other) {
    return isPlain() && other.isPlain() && charges[0].asksTheSameAs(other.charges[0]);
  }

  private boolean isPlain() {
    return action == Action.TAKE
        && charges.length == 1
        && charges[0].longestWait() == 0
        && !isApart;
  }

  /** Gives the caller what Redis has decided. */
  void wake() {
    answer.complete(fit);
  }

  /** Counts a detour, and says whether the call has been on detours for less than this long. */
  boolean detour(long longestNanos) {
    long now = System.nanoTime();
    if (detours++ == 0) {
      firstDetourAt = now;
    }
    return now - firstDetourAt < longestNanos;
  }
}
