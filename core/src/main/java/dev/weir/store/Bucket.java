package dev.weir.store;

import dev.weir.rule.Limit;

/**
 * A token or leaky bucket, in integers. At {@code stamp} its level was {@code used} permits less
 * {@code credit / period}, and each microsecond adds the limit's count to the credit.
 */
final class Bucket extends Meter {
  private static final int BYTES = 64;
  private static final long SERIAL_MASK = Charge.SERIALS - 1;

  private long used;
  private long credit;
  private long stamp;
  private long serial;

  /** How many of the used permits were beyond the burst, as turns to come. */
  private long reserved;

  Bucket(Counter counter) {
    super(counter);
  }

  /** The bucket as it was reported. */
  static Bucket of(Charge report) {
    var bucket = new Bucket(report.counter());
    bucket.set(report.used(), report.credit(), report.at(), report.capacity());
    return bucket;
  }

  @Override
  public boolean read(Charge charge, long now) {
    Limit limit = charge.counter().limit();
    // Capped, so that a lowered limit does not leave a debt of days.
    long level = Math.min(used, limit.capacity() + reserved);
    long before = level == used ? credit : 0;
    long elapsed = Math.max(0, now - stamp);
    long drained =
        level == 0 ? 0 : Wide.divide(elapsed, limit.count(), before, limit.periodMicros());
    if (drained >= level) {
      charge.reportBucket(now, false, 0, 0, serial);
    } else {
      // The products may wrap, but their difference is below the period and so comes out right.
      long rest = elapsed * limit.count() + before - drained * limit.periodMicros();
      charge.reportBucket(now, false, level - drained, rest, serial);
    }
    return charge.fits();
  }

  @Override
  int add(Charge charge) {
    set(charge.used() + charge.cost(), charge.credit(), charge.at(), charge.capacity());
    serial = (serial + charge.cost()) & SERIAL_MASK;
    charge.reportBucket(stamp, true, used, credit, serial);
    return 0;
  }

  /**
   * Permits that have drained are gone, and returning them would mint new ones. What the charge
   * still occupies is not recorded, so this takes the better of two bounds that never overstate it.
   */
  @Override
  void subtract(Charge receipt, long now) {
    Limit limit = receipt.counter().limit();
    long period = limit.periodMicros();
    long elapsed = now - receipt.at();
    long drained = elapsed < 0 ? Long.MAX_VALUE : Wide.divide(elapsed, limit.count(), 0, period);
    if (drained >= receipt.used()) {
      return;
    }
    var current = new Charge(receipt.counter(), receipt.client(), 0);
    read(current, now);
    long later = (serial - receipt.serial()) & SERIAL_MASK;
    if (later > 0 && current.used() > limit.capacity()) {
      return; // Others wait for turns behind it, and a newcomer would be given one of theirs.
    }
    used = current.used();
    credit = current.credit();
    long without = used - receipt.cost();

    // At worst, all that drained since the charge was the charge's own.
    long fraction = elapsed * limit.count() - drained * period;
    boolean borrows = fraction > current.credit();
    lowerTo(
        without + drained + (borrows ? 1 : 0),
        current.credit() - fraction + (borrows ? period : 0));

    // At worst, all that was charged since is still there.
    lowerTo(Math.max(without, later), without > later ? current.credit() : 0);
    set(used, credit, now, limit.capacity());
  }

  private void set(long used, long credit, long stamp, long burst) {
    this.used = used;
    this.credit = credit;
    this.stamp = stamp;
    this.reserved = Math.max(0, used - burst);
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
    return stamp + counter().bucketLife() + counter().timeToDrain(reserved, 0);
  }

  @Override
  public int bytes() {
    return BYTES;
  }

  @Override
  public long[] save() {
    return new long[] {used, credit, stamp, serial, reserved};
  }

  @Override
  void load(long[] saved) {
    used = saved[0];
    credit = saved[1];
    stamp = saved[2];
    serial = saved[3];
    reserved = saved[4];
  }
}
