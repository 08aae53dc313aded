package dev.weir.engine;

import dev.weir.rule.Limit;
import dev.weir.store.Counter;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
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

  static LoanCounters of(Counter permits, boolean bans) {
    Limit limit = permits.limit();
    long period = limit.months() > 0 ? Long.MAX_VALUE : limit.periodMicros();
    Limit asLongAsThePermits = limit.isBucket() ? window(permits.bucketLife()) : limit.widest();
    return new LoanCounters(
        permits.beside("loans", window(Math.min(period, LONGEST_MICROS))),
        bans ? permits.beside("unconfirmed", asLongAsThePermits) : null);
  }

  private static Limit window(long micros) {
    return Limit.of(
        Limit.MAX_COUNT, Duration.of(micros, ChronoUnit.MICROS).truncatedTo(ChronoUnit.MILLIS));
  }
}
