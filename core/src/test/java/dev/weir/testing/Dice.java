package dev.weir.testing;

import dev.weir.rule.Limit;
import java.time.Duration;
import java.util.SplittableRandom;

/** Seeded limits, costs and pauses, from the tiny to the huge. */
public final class Dice {
  private static final long[] COUNTS = {
    1, 2, 3, 7, 20, 60, 61, 120, 1000, 1_000_000, 999_999_999_999L, Limit.MAX_COUNT
  };
  private static final long[] MILLIS = {
    1, 7, 250, 1000, 4000, 60_000, 3_600_000, 86_400_000, 2_592_000_000L
  };

  private final SplittableRandom random;

  public Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  public int below(int bound) {
    return random.nextInt(bound);
  }

  public Limit limit(Limit.Algorithm algorithm) {
    return limit(algorithm, Duration.ofMillis(MILLIS[below(MILLIS.length)]));
  }

  public Limit limit(Limit.Algorithm algorithm, Duration period) {
    long count = COUNTS[below(COUNTS.length)];
    Limit limit = Limit.of(count, period);
    return switch (algorithm) {
      case SLIDING -> limit;
      case FIXED -> limit.fixed();
      case BURST -> limit.burst(1 + random.nextLong(Math.min(3 * count, Limit.MAX_COUNT)));
      case PACED -> limit.paced();
    };
  }

  public long cost(Limit limit) {
    long most = below(8) == 0 ? limit.capacity() + 1 : limit.capacity() / (4 + below(60));
    return 1 + random.nextLong(Math.max(1, most));
  }

  /** In microseconds: mostly short, so that limits are reached. */
  public long pause(Limit limit) {
    long period = limit.periodMicros();
    return switch (below(40)) {
      case 0 -> random.nextLong(2 * period);
      case 1 -> period;
      case 2, 3, 4, 5, 6, 7, 8, 9 -> 0;
      default -> random.nextLong(period / 30 + 2);
    };
  }
}
