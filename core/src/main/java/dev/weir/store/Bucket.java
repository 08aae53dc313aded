package dev.weir.store;

import dev.weir.rule.Limit;

/**
 * A token or leaky bucket, in integers. At {@code stamp} its level was {@code used} permits less
 * {@code credit / period}, and each microsecond adds the limit's count to the credit.
 *
 * <p>Limits with different bursts share one bucket: a rule's plans, and a limit before and after a
 * change. Each sees the level only up to its own burst, so that a narrow limit owes no debt of
 * days. The <i>excess</i> above that stays in the level for the wider ones, and drains only once
 * the part that was seen has.
 */
final class Bucket extends Meter {
  private static final int BYTES = 64;
  private static final long SERIAL_MASK = Charge.SERIALS - 1;

  private long used;
  private long credit;
  private long stamp;
  private long serial;

  /**
   * Where the last writer left the level that it saw. Above 0, so many permits beyond its burst, as
   * turns to come. Below 0 only beside an excess: {@code -1 - offset} permits were free.
   */
  private long offset;

  Bucket(Counter counter) {
    super(counter);
  }

  /** The bucket as it was reported. */
  static Bucket of(Charge report) {
    var bucket = new Bucket(report.counter());
    bucket.set(report.used(), 0, report.credit(), report.at(), report.capacity());
    return bucket;
  }

  @Override
  public boolean read(Charge charge, long now) {
    Limit limit = charge.counter().limit();
    long level = seen(limit);
    long before = credit(level);
    long elapsed = Math.max(0, now - stamp);
    long drained =
        level == 0 ? 0 : LongMath.mulAddDiv(elapsed, limit.count(), before, limit.periodMicros());
    if (drained >= level) {
      charge.reportBucket(now, false, 0, 0, serial);
    } else {
      // The products may wrap, but their difference is below the period and so comes out right.
      long rest = elapsed * limit.count() + before - drained * limit.periodMicros();
      charge.reportBucket(now, false, level - drained, rest, serial);
    }
    return charge.fits();
  }

  /** The level at {@code stamp}, as far as this limit sees it. */
  private long seen(Limit limit) {
    return Math.max(0, Math.min(used, limit.capacity() + (offset < 0 ? offset + 1 : offset)));
  }

  /** What a wider limit had drained of a permit is no head start for a narrower one. */
  private long credit(long seen) {
    return seen == used || offset != 0 ? credit : 0;
  }

  /** The part of the level at {@code now} that this limit does not see. */
  private long excess(Limit limit, long now) {
    long seen = seen(limit);
    if (seen == used) {
      return 0;
    }
    long elapsed = Math.max(0, now - stamp);
    long drained = LongMath.mulAddDiv(elapsed, limit.count(), credit(seen), limit.periodMicros());
    return Math.max(0, used - Math.max(seen, drained));
  }

  @Override
  int add(Charge charge) {
    long level = charge.used() + charge.cost();
    long excess = excess(charge.counter().limit(), charge.at());
    set(level, excess, charge.credit(), charge.at(), charge.capacity());
    serial = (serial + charge.cost()) & SERIAL_MASK;
    charge.reportBucket(stamp, true, level, credit, serial);
    return 0;
  }

  /**
   * Permits that have drained are gone, and returning them would mint new ones. What the charge
   * still occupies is not recorded, so this takes the better of two bounds that never overstate it.
   * What an operator gives back beyond the level that was seen comes off the excess.
   */
  @Override
  void subtract(Charge receipt, long now) {
    Limit limit = receipt.counter().limit();
    long period = limit.periodMicros();
    long elapsed = now - receipt.at();
    if (elapsed < 0) {
      return;
    }
    long drained = LongMath.mulAddDiv(elapsed, limit.count(), 0, period);
    long beyond = Math.max(0, receipt.cost() - receipt.used());
    if (drained >= receipt.used() && beyond == 0) {
      return;
    }
    var current = new Charge(receipt.counter(), receipt.client(), 0);
    read(current, now);
    long later = (serial - receipt.serial()) & SERIAL_MASK;
    if (later > 0 && current.used() > limit.capacity()) {
      return; // Others wait for turns behind it, and a newcomer would be given one of theirs.
    }
    long excess = Math.max(0, excess(limit, now) - beyond);
    used = current.used();
    credit = current.credit();
    long without = used - (receipt.cost() - beyond);

    // At worst, all that drained since the charge was the charge's own.
    long fraction = elapsed * limit.count() - drained * period;
    boolean borrows = fraction > current.credit();
    lowerTo(
        without + drained + (borrows ? 1 : 0),
        current.credit() - fraction + (borrows ? period : 0));

    // At worst, all that was charged since is still there.
    lowerTo(Math.max(without, later), without > later ? current.credit() : 0);
    set(used, excess, credit, now, limit.capacity());
    if (later == 0 && receipt.turnIn() > 0) { // The turn before it is now the last.
      serial = (serial - receipt.cost()) & SERIAL_MASK;
    }
  }

  private void set(long level, long excess, long credit, long stamp, long burst) {
    this.used = level + excess;
    this.credit = credit;
    this.stamp = stamp;
    this.offset = level > burst ? level - burst : excess > 0 ? level - burst - 1 : 0;
  }

  private void lowerTo(long permits, long less) {
    if (permits < used || (permits == used && less > credit)) {
      used = Math.max(0, permits);
      credit = used == 0 ? 0 : less;
    }
  }

  @Override
  public boolean isAhead(Counter counter, long now) {
    return used > 0 && stamp > now;
  }

  @Override
  public void rewind(Counter counter, long now) {
    stamp = Math.min(stamp, now);
  }

  @Override
  public long idleAt() {
    long beyondBurst = Math.max(0, used - counter().limit().capacity());
    return stamp + counter().bucketLife() + counter().timeToDrain(beyondBurst, 0);
  }

  @Override
  public int bytes() {
    return BYTES;
  }

  @Override
  public long[] save() {
    return new long[] {used, credit, stamp, serial, offset};
  }

  @Override
  void load(long[] saved) {
    used = saved[0];
    credit = saved[1];
    stamp = saved[2];
    serial = saved[3];
    offset = saved[4];
  }
}
