package dev.weir.rule;

import static dev.weir.rule.internal.Preconditions.require;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * So many permits in so much time.
 *
 * <pre>{@code
 * Limit.of(100, Duration.ofMinutes(1))           // 100/min
 * Limit.of(100, Duration.ofMinutes(1)).fixed()   // 100/min fixed
 * Limit.perMonths(5000, 1)                       // 5000/month
 * Limit.of(10, Duration.ofSeconds(1)).burst(50)  // 10/s burst 50
 * Limit.of(10, Duration.ofSeconds(1)).paced()    // 10/s paced
 * }</pre>
 */
public final class Limit {
  /** The most that a header or a Lua number holds exactly. */
  public static final long MAX_COUNT = 999_999_999_999_999L;

  private static final Duration SHORTEST = Duration.ofMillis(1);
  private static final Duration LONGEST = Duration.ofDays(3660);
  private static final int MAX_MONTHS = 120;

  /** How permits come back. */
  public enum Algorithm {
    /** Each one a period after it was taken. */
    SLIDING,
    /** All at once, when the clock's or the calendar's period ends. */
    FIXED,
    /** One by one at a steady rate, up to the burst: a token bucket. */
    BURST,
    /** One by one at a steady rate, and none is saved up: a leaky bucket. */
    PACED
  }

  private final Algorithm algorithm;
  private final long count;
  private final long periodMicros;
  private final int months;
  private final long capacity;

  private Limit(Algorithm algorithm, long count, long periodMicros, int months, long capacity) {
    require(count >= 0 && count <= MAX_COUNT, "a count is from 0 to " + MAX_COUNT);
    this.algorithm = algorithm;
    this.count = count;
    this.periodMicros = periodMicros;
    this.months = months;
    this.capacity = capacity;
  }

  /** A sliding window: never more than {@code count} in any {@code period}. */
  public static Limit of(long count, Duration period) {
    require(
        period.compareTo(SHORTEST) >= 0 && period.compareTo(LONGEST) <= 0,
        "a period is from 1ms to ten years");
    require(period.toNanosPart() % 1_000_000 == 0, "a period is a whole number of milliseconds");
    return new Limit(Algorithm.SLIDING, count, TimeUnit.MICROSECONDS.convert(period), 0, count);
  }

  /** A fixed window of calendar months. */
  public static Limit perMonths(long count, int months) {
    require(months >= 1 && months <= MAX_MONTHS, "a period is from 1ms to ten years");
    return new Limit(Algorithm.FIXED, count, 0, months, count);
  }

  /** The same rate as a fixed window. */
  public Limit fixed() {
    return new Limit(Algorithm.FIXED, count, periodMicros, months, count);
  }

  /** The same rate as a token bucket that holds {@code burst} permits. */
  public Limit burst(long burst) {
    return bucket(Algorithm.BURST, burst);
  }

  /** The same rate as a leaky bucket: one permit at a time, evenly spaced. */
  public Limit paced() {
    return bucket(Algorithm.PACED, 1);
  }

  private Limit bucket(Algorithm algorithm, long burst) {
    require(months == 0, "months differ in length, so a bucket needs days, as 30d");
    require(count > 0, "a bucket needs a rate above 0; to block, write just 0");
    require(burst >= 1 && burst <= MAX_COUNT, "a burst is from 1 to " + MAX_COUNT);
    require(
        (double) burst * (double) periodMicros / (double) count
            <= (double) TimeUnit.MICROSECONDS.convert(LONGEST),
        "this burst would take more than ten years to refill");
    return new Limit(algorithm, count, periodMicros, 0, burst);
  }

  /** This percentage of the limit, rounded down but not to 0. */
  public Limit share(int percent) {
    long most = Math.min(capacity, Math.max(1, capacity * percent / 100));
    return isBucket()
        ? new Limit(algorithm, count, (periodMicros * 100 + percent - 1) / percent, 0, most)
        : new Limit(algorithm, most, periodMicros, months, most);
  }

  /**
   * A limit of the same {@link #shape} that only counts: a window with the largest count, or a
   * bucket with room for a hundred periods.
   */
  public Limit widest() {
    if (!isBucket()) {
      return new Limit(algorithm, MAX_COUNT, periodMicros, months, MAX_COUNT);
    }
    long burst = Math.max(capacity, Math.min(100 * count, largestBurst()));
    return new Limit(algorithm, count, periodMicros, 0, burst);
  }

  /** The largest burst that this rate can have. */
  public long largestBurst() {
    long periods = TimeUnit.MICROSECONDS.convert(LONGEST) / periodMicros;
    return Math.max(
        capacity, (long) Math.min((double) count * (double) periods, (double) MAX_COUNT));
  }

  /** Whether the period is a day or more. */
  public boolean isQuota() {
    return months > 0 || periodMicros >= TimeUnit.DAYS.toMicros(1);
  }

  public Algorithm algorithm() {
    return algorithm;
  }

  /** Whether this is a token bucket or a leaky bucket. */
  public boolean isBucket() {
    return algorithm == Algorithm.BURST || algorithm == Algorithm.PACED;
  }

  /** The permits in a period. */
  public long count() {
    return count;
  }

  /** The period; 0 where it is in {@link #months()}. */
  public long periodMicros() {
    return periodMicros;
  }

  /** The period in calendar months, or 0. */
  public int months() {
    return months;
  }

  /** The most permits at once: a window's count or a bucket's burst. */
  public long capacity() {
    return capacity;
  }

  /**
   * The period and the algorithm, as {@code 1min} or {@code 1s-burst}. Limits of one shape share
   * their usage, whatever their counts.
   */
  public String shape() {
    if (months > 0) {
      return months + "month";
    }
    String period = periodText();
    return switch (algorithm) {
      case SLIDING -> period;
      case FIXED -> period + "-fixed";
      case BURST -> period + "-burst";
      case PACED -> period + "-paced";
    };
  }

  private String periodText() {
    long[] sizes = {86_400_000, 3_600_000, 60_000, 1000, 1};
    String[] units = {"d", "h", "min", "s", "ms"};
    long millis = periodMicros / 1000;
    int unit = 0;
    while (millis % sizes[unit] != 0) {
      unit++;
    }
    return millis / sizes[unit] + units[unit];
  }

  /** The limit as a rules file would give it. */
  @Override
  public String toString() {
    return count
        + "/"
        + shape().replace('-', ' ')
        + (algorithm == Algorithm.BURST ? " " + capacity : "");
  }
}
