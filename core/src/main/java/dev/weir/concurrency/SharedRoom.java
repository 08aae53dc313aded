package dev.weir.concurrency;

import dev.weir.share.Shares;
import java.util.function.LongSupplier;

/**
 * So many bytes or places, shared out by client. Only a {@link BodyBudget} uses it, under its lock.
 */
public final class SharedRoom {
  final Shares shares = new Shares();
  private final LongSupplier size;

  SharedRoom(LongSupplier size) {
    this.size = size;
  }

  boolean mayTake(String client, long amount) {
    return shares.mayTake(client, amount, size.getAsLong() - shares.total());
  }

  /** No request counts for more than half. So one alone always fits, and leaves room for others. */
  long capped(long amount) {
    return Math.min(amount, size.getAsLong() / 2);
  }
}
