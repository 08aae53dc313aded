package dev.weir.engine;

import dev.weir.rule.Limit;
import dev.weir.store.Counter;
import dev.weir.store.internal.Counters;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What is counted beside one limit of a rule with {@code count}.
 *
 * @param inFlight the permits of requests that have not ended
 * @param unconfirmed those, and the permits of requests whose status nobody learnt. Null where the
 *     rule bans nobody by itself
 */
record LoanCounters(Counter inFlight, @Nullable Counter unconfirmed) {
  /** So long, at most, are the requests of a node that has died taken to be in flight. */
  private static final long LONGEST_MICROS = 600_000_000;

  private static final long LONGEST_PERIOD_MICROS = TimeUnit.DAYS.toMicros(3660);

  static LoanCounters of(CompiledRule compiled, Counter permits, boolean bans) {
    Limit limit = permits.limit();
    long period = limit.months() > 0 ? Long.MAX_VALUE : limit.periodMicros();
    Limit asLongAsThePermits =
        limit.isBucket() ? window(longestInBucket(compiled, permits)) : limit.widest();
    return new LoanCounters(
        Counters.companion(permits, "loans", window(Math.min(period, LONGEST_MICROS))),
        bans ? Counters.companion(permits, "unconfirmed", asLongAsThePermits) : null);
  }

  /** How long a permit can stay in a bucket: its wait, and the refill of the slowest plan. */
  private static long longestInBucket(CompiledRule compiled, Counter permits) {
    long refill =
        compiled.plans().counters().stream()
            .filter(counter -> counter.id().equals(permits.id()))
            .mapToLong(Counter::bucketLife)
            .max()
            .orElseGet(permits::bucketLife);
    long wait = TimeUnit.MICROSECONDS.convert(compiled.rule().overload().longestWait());
    return Math.min(wait + refill, LONGEST_PERIOD_MICROS);
  }

  private static Limit window(long micros) {
    return Limit.of(
        Limit.MAX_COUNT, Duration.of(micros, ChronoUnit.MICROS).truncatedTo(ChronoUnit.MILLIS));
  }
}
