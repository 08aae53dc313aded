package dev.weir.store;

import java.math.BigInteger;

/** Arithmetic whose intermediate product may not fit a long. */
final class LongMath {
  /** Above any count or duration, and safe to add to. */
  private static final long CEILING = 1L << 61;

  private LongMath() {}

  /** {@code (a * b + c) / divisor}, rounded down and capped, where the sum is not negative. */
  static long mulAddDiv(long a, long b, long c, long divisor) {
    long product = a * b;
    if (Math.multiplyHigh(a, b) == 0 && product >= 0 && product < CEILING) {
      long sum = product + c;
      return sum < divisor ? 0 : sum / divisor;
    }
    return big(a).multiply(big(b)).add(big(c)).divide(big(divisor)).min(big(CEILING)).longValue();
  }

  private static BigInteger big(long value) {
    return BigInteger.valueOf(value);
  }
}
