package dev.weir.rate;

import dev.weir.store.Charge;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Helpers that compare and combine charges. */
public final class Charges {
  static final long MICROS_PER_SECOND = 1_000_000;

  private Charges() {}

  /**
   * The charge with the fewest permits left, among {@code known} and these. In a tie, the one that
   * resets last.
   */
  public static @Nullable Charge tightest(@Nullable Charge known, Charge[] charges) {
    Charge tightest = known;
    for (Charge charge : charges) {
      if (charge.isReported()
          && !charge.counter().isHidden()
          && (tightest == null || isTighter(charge, tightest))) {
        tightest = charge;
      }
    }
    return tightest;
  }

  private static boolean isTighter(Charge one, Charge other) {
    return one.remaining() == other.remaining()
        ? one.resetAt() > other.resetAt()
        : one.remaining() < other.remaining();
  }

  /** The index of the one with the longest wait. There must be one. */
  public static int slowest(Charge[] charges) {
    int slowest = 0;
    for (int i = 1; i < charges.length; i++) {
      if (charges[i].retryIn() > charges[slowest].retryIn()) {
        slowest = i;
      }
    }
    return slowest;
  }

  public static Charge[] concat(Charge[] first, Charge... second) {
    if (first.length == 0) {
      return second;
    }
    Charge[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }

  /** Microseconds as seconds, rounded up. */
  public static long seconds(long micros) {
    return -Math.floorDiv(-micros, MICROS_PER_SECOND);
  }
}
