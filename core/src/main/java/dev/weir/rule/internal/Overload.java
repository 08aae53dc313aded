package dev.weir.rule.internal;

import dev.weir.rule.BreakerSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a rule does against overload, beside its limits. Each number is 0 where unused.
 *
 * @param concurrency the bulkhead's slots, or {@link #AUTO}
 * @param queue the most waiters; 0 for an equal share of {@code max-waiting}
 * @param bandwidth in bytes a second
 * @param isForcedOpen null unless an operator has forced the breaker open or closed
 * @param shedAbove in percent of the CPU
 */
public record Overload(
    int concurrency,
    int concurrencyPerClient,
    Duration longestWait,
    int queue,
    long bandwidth,
    @Nullable BreakerSettings breaker,
    @Nullable Boolean isForcedOpen,
    int shedAbove) {

  public static final int AUTO = -1;

  /** Whether the rule does anything but limit a rate. */
  public boolean isUsed() {
    return concurrency != 0
        || concurrencyPerClient > 0
        || waits()
        || breaker != null
        || shedAbove > 0;
  }

  public boolean waits() {
    return !longestWait.isZero();
  }

  boolean isByClient() {
    return concurrencyPerClient > 0 || bandwidth > 0;
  }
}
