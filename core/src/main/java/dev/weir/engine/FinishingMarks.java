package dev.weir.engine;

import dev.weir.concurrency.Bulkhead;
import dev.weir.concurrency.FinishingRequests;
import dev.weir.rate.Charges;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The marks that one request leaves while it is {@link FinishingRequests}. Safe from any thread.
 */
final class FinishingMarks {
  private static final long RENEW_NANOS = FinishingRequests.LONGEST.toNanos() / 2;

  private final Services services;
  private final ReentrantLock lock = new ReentrantLock();
  private final List<Bulkhead> bulkheads = new ArrayList<>(1);
  private Charge[] receipts = AppliedRule.NO_CHARGES;
  private boolean isPlaced;
  private boolean isRemoved;
  private long placedAt;

  FinishingMarks(Services services) {
    this.services = services;
  }

  /** Returns once the store has the marks. Where the end was not near after all, they run out. */
  void place(AppliedRules rules) {
    lock.lock();
    try {
      if (isRemoved || (isPlaced && System.nanoTime() - placedAt < RENEW_NANOS)) {
        return;
      }
      isPlaced = true;
      placedAt = System.nanoTime();
      bulkheads.clear();
      Charge[] marks = AppliedRule.NO_CHARGES;
      for (AppliedRule rule : rules) {
        HeldResources held = rule.held;
        if (held != null && held.of.bulkhead != null) {
          bulkheads.add(held.of.bulkhead);
          held.of.bulkhead.markFinishing(this, true);
        }
        Charge mark = rule instanceof HttpAppliedRule request ? request.finishingMark(1) : null;
        marks = mark == null ? marks : Charges.concat(marks, mark);
      }
      if (marks.length > 0) {
        Charge[] older = receipts;
        receipts = marks;
        services.store.charge(marks);
        refund(older);
      }
    } finally {
      lock.unlock();
    }
  }

  /** For when the slots are back. */
  void removeFromBulkheads() {
    lock.lock();
    try {
      bulkheads.forEach(bulkhead -> bulkhead.markFinishing(this, false));
    } finally {
      lock.unlock();
    }
  }

  /** For when all is back. No mark is placed after this. */
  void remove() {
    lock.lock();
    try {
      isRemoved = true;
      removeFromBulkheads();
      refund(receipts);
      receipts = AppliedRule.NO_CHARGES;
    } finally {
      lock.unlock();
    }
  }

  /** Nobody needs to wait for this round trip. */
  private void refund(Charge[] marks) {
    Charge[] taken =
        marks.length == 0
            ? marks
            : Arrays.stream(marks).filter(Charge::isTaken).toArray(Charge[]::new);
    Store store = services.store;
    if (taken.length == 0) {
      return;
    }
    if (services.renewer == null) {
      store.refund(taken);
      return;
    }
    try {
      services.renewer.execute(() -> store.refund(taken));
    } catch (RejectedExecutionException e) {
      // Weir has been closed, and the marks run out.
    }
  }
}
