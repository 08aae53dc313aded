package dev.weir.store.internal;

import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.store.StoreException;

/** Gives permits back without their receipts, by the two calls that every store has. */
public final class Refunds {
  /** Twice the entries of a full window. It ends the loop if the client keeps charging. */
  private static final int MOST_STEPS = 128;

  private Refunds() {}

  /** The client's usage now. Fails unless the store itself has answered. */
  public static Charge read(Store store, Counter counter, String client) {
    var usage = new Charge(counter, client, 0);
    store.charge(usage);
    return answered(usage);
  }

  /** Gives back the newest permits, up to so many. */
  public static void giveBack(Store store, Counter counter, String client, long permits) {
    Charge usage = read(store, counter, client);
    if (counter.limit().isBucket()) {
      // Not capped at the reported usage, since a bucket may hold more under a wider limit.
      Charge receipt = receiptFor(usage, permits);
      store.refund(receipt);
      answered(receipt);
      return;
    }
    long left = permits;
    for (int step = 0; step < MOST_STEPS && left > 0 && usage.used() > 0; step++) {
      Charge receipt = receiptFor(usage, Math.min(left, usage.used()));
      store.refund(receipt);
      if (counter.isFixed()) {
        answered(receipt);
        return;
      }
      // A sliding window's receipt covers one entry, which may have held fewer.
      boolean hadMore = answered(receipt).lastExpiry() == usage.lastExpiry();
      left -= hadMore ? left : Math.max(1, usage.used() - receipt.used());
      usage = receipt;
    }
  }

  private static Charge receiptFor(Charge usage, long permits) {
    var receipt = new Charge(usage.counter(), usage.client(), permits);
    if (usage.counter().limit().isBucket()) {
      receipt.reportBucket(usage.at(), true, usage.used(), usage.credit(), usage.serial());
    } else {
      receipt.reportWindow(usage.at(), true, usage.used(), usage.lastExpiry(), usage.at());
    }
    return receipt;
  }

  private static Charge answered(Charge charge) {
    if (!charge.isReported() || charge.isShare()) {
      throw new StoreException("Weir's store does not answer");
    }
    return charge;
  }
}
