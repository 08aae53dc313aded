package dev.weir.engine;

import dev.weir.rate.Charges;
import dev.weir.rate.CompiledLimits;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.store.internal.Refunds;
import dev.weir.wait.Waiters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The turn that a waiting thread has reserved in one bucket. It follows changes of the rule, or a
 * newcomer under a raised rate would get an earlier one. It only ever moves forward, since it has
 * been granted.
 */
final class ReservedTurn implements LiveRule.ChangeListener {
  private final Thread thread = Thread.currentThread();
  private final AppliedRule rule;
  private final @Nullable String plan;
  private final Store store;
  private final Waiters waiters;
  private final Charge receipt;
  private final long serial;

  /** The turns just before this one that have been given up, the latest first. */
  private final List<Charge> inherited = new ArrayList<>(0);

  private CompiledRule compiled;

  /** The bucket as it was last read, without the permits behind this turn. */
  private Charge level;

  private Charge[] moreReceipts = AppliedRule.NO_CHARGES;
  private boolean isOver;
  private volatile long due;

  ReservedTurn(AppliedRule rule, Charge receipt) {
    this.rule = rule;
    this.compiled = rule.compiled;
    this.plan = compiled.plans().planOf(rule.limits);
    this.store = compiled.services().store();
    this.waiters = compiled.services().waiters;
    this.receipt = receipt;
    this.serial = receipt.serial();
    this.level = receipt;
    this.due = waiters.now() + receipt.turnIn();
  }

  void begin() {
    rule.compiled.live.add(this);
  }

  long due() {
    return due;
  }

  @Override
  public synchronized void ruleChanged(CompiledRule next) {
    long now = waiters.now();
    if (isOver || next == compiled || now >= due) {
      return;
    }
    CompiledLimits before = compiled.plans().of(plan);
    CompiledLimits limits = next.plans().of(plan);
    compiled = next;
    Counter same = limits.counters().stream().filter(this::isOwn).findAny().orElse(null);
    if (limits.counters().isEmpty() || isLifted(next.rule().mode())) {
      due = now;
    } else if (same != null) {
      moveWithin(same);
    } else {
      limits.counters().stream()
          .filter(counter -> counter.limit().isBucket() && !has(before, counter))
          .findFirst()
          .ifPresent(successor -> moveTo(successor, now));
    }
    LockSupport.unpark(thread);
  }

  private boolean isOwn(Counter counter) {
    return counter.id().equals(level.counter().id());
  }

  private static boolean isLifted(Mode mode) {
    return mode == Mode.OFF || mode == Mode.SHADOW;
  }

  private static boolean has(CompiledLimits limits, Counter counter) {
    return limits.counters().stream().anyMatch(own -> own.id().equals(counter.id()));
  }

  /** The bucket has drained at the old rate until now, and goes on at the new. */
  private void moveWithin(Counter next) {
    if (level.isShare() || next.limit().toString().equals(level.counter().limit().toString())) {
      return;
    }
    Charge bucket;
    try {
      // A store drains from its last write. Giving back nothing is a write at the old rate.
      Refunds.giveBack(store, level.counter(), level.client(), 0);
      // A larger burst may see permits that the old one did not, which only the store knows.
      bucket = Refunds.read(store, next, level.client());
    } catch (StoreException e) {
      return; // The turn stands as it was granted.
    }
    long behind = Math.floorMod(bucket.serial() - level.serial(), Charge.SERIALS);
    bucket.reportBucket(
        bucket.at(), false, bucket.used() - behind, bucket.credit(), level.serial());
    level = bucket;
    due = Math.min(due, waiters.now() + level.timeToDrain(level.used() - level.capacity()));
  }

  /** A new period or algorithm starts afresh, so the waiters take its first turns in order. */
  private void moveTo(Counter successor, long now) {
    var taken = new Charge(successor, level.client(), rule.cost, due - now);
    if (store.charge(taken) && taken.isTaken()) {
      moreReceipts = Charges.concat(moreReceipts, taken);
      level = taken;
      due = Math.min(due, waiters.now() + taken.turnIn());
    }
  }

  /**
   * The waiter gives up. A bucket takes back only its last turn, or a newcomer would get a
   * waiter's. So the next waiter keeps this one, and gives both back if it gives up too.
   */
  void abandon() {
    if (receipt.isShare()) {
      return;
    }
    LiveRule live = rule.compiled.live;
    live.abandoning.lock();
    try {
      live.remove(this);
      Charge own = receipt.copy();
      receipt.reportAsOf(own, 1); // so that it is no receipt any more
      inherited.add(0, own);
      live.turns()
          .filter(other -> other.isBehind(this))
          .min(Comparator.comparingLong(other -> other.serial))
          .ifPresentOrElse(
              next -> next.inherited.addAll(inherited),
              () -> store.refund(inherited.toArray(Charge[]::new)));
    } finally {
      live.abandoning.unlock();
    }
  }

  private boolean isBehind(ReservedTurn other) {
    return serial > other.serial
        && receipt.client().equals(other.receipt.client())
        && receipt.counter().id().equals(other.receipt.counter().id());
  }

  /** Called by the waiter, which takes over the receipts of any further turns. */
  void end() {
    rule.compiled.live.remove(this);
    synchronized (this) {
      isOver = true;
      rule.charges = Charges.concat(rule.charges, moreReceipts);
    }
  }
}
