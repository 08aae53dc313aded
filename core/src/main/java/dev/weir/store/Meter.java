package dev.weir.store;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * One client's usage of one counter, with the arithmetic of all four algorithms. A store written in
 * Java needs none of its own. Under its lock or transaction, for each charge, it does:
 *
 * <pre>{@code
 * Meter meter = saved == null ? Meter.empty(counter) : Meter.restore(counter, saved);
 * meter.rewind(counter, now);
 * boolean fits = meter.read(charge, now);
 * if (allFit) meter.take(charge);
 * saved = meter.save();   // needed until meter.idleAt()
 * }</pre>
 *
 * <p>A store that keeps meters on the heap can use their {@link #version()} as its lock. {@link
 * #read} may race with a change: it then reports nonsense, which the version reveals.
 */
public abstract sealed class Meter permits Ledger, Bucket {
  private static final VarHandle VERSION;

  static {
    try {
      VERSION = MethodHandles.lookup().findVarHandle(Meter.class, "version", int.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Meter.version", e);
    }
  }

  private volatile int version;
  private Counter counter;
  private int lastCost = 1;

  Meter(Counter counter) {
    this.counter = counter;
  }

  /** A meter with nothing used. */
  public static Meter empty(Counter counter) {
    return counter.limit().isBucket() ? new Bucket(counter) : new Ledger(counter);
  }

  /** The meter that was {@linkplain #save() saved}. */
  public static Meter restore(Counter counter, long[] saved) {
    Meter meter = empty(counter);
    meter.load(saved);
    return meter;
  }

  /** The usage as some numbers; about 120 at most, or 400 for a waiting room's places. */
  public abstract long[] save();

  abstract void load(long[] saved);

  /** Reports the usage to the charge and says whether it fits. Changes nothing. */
  public abstract boolean read(Charge charge, long now);

  /**
   * Takes a charge that {@link #read} has just found to fit.
   *
   * @return the bytes that the meter has grown by
   */
  public final int take(Charge charge) {
    if (charge.cost() == 0) {
      int before = bytes();
      rewind(charge.counter(), charge.at());
      read(charge, charge.at());
      return bytes() - before;
    }
    int grown = 0;
    if (counter != charge.counter()) {
      int before = bytes();
      setCounter(charge.counter());
      grown = bytes() - before;
    }
    lastCost = (int) Math.min(charge.cost(), Integer.MAX_VALUE);
    return grown + add(charge);
  }

  /** A client's counter changes with its plan, and when the rules are reloaded. */
  void setCounter(Counter next) {
    counter = next;
  }

  abstract int add(Charge charge);

  /** Gives back what a receipt still occupies, and reports the usage after that to it. */
  public final void refund(Charge receipt, long now) {
    rewind(receipt.counter(), now);
    if (receipt.isTaken()) {
      subtract(receipt, now);
    }
    read(receipt, now);
  }

  abstract void subtract(Charge receipt, long now);

  /** Whether the clock has been set back since the last change. */
  public abstract boolean isAhead(Counter counter, long now);

  /** If the clock has been set back, keeps the usage and lets it run out from now. */
  public abstract void rewind(Counter counter, long now);

  /** When the meter may be dropped. */
  public abstract long idleAt();

  /** The heap that the meter takes. Any change may add to it, and none makes it less. */
  public abstract int bytes();

  /** The counter of the last charge. */
  public final Counter counter() {
    return counter;
  }

  /** A charge with the last one's cost. If that does not fit, the client is exhausted. */
  public final Charge repeat(Counter current) {
    return new Charge(current, "", Math.min(lastCost, current.limit().capacity()));
  }

  /** A number that each lock and unlock changes. */
  public final int version() {
    return version;
  }

  /** Whether all that was read since {@code version} was taken is consistent. */
  public final boolean isUnchanged(int version) {
    VarHandle.acquireFence();
    return (version & 1) == 0 && this.version == version;
  }

  /** Locks the meter if it {@linkplain #isUnchanged is unchanged}. */
  public final boolean tryLock(int version) {
    return (version & 1) == 0 && VERSION.compareAndSet(this, version, version + 1);
  }

  public final void unlock() {
    VERSION.setRelease(this, version + 1);
  }
}
