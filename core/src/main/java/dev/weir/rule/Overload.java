package dev.weir.rule;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Internal: what a rule does against overload, beside its limits. Each number is 0 where unused.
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

  /** Fails if these do not go together. */
  void check(boolean hasBucket) {
    if (waits() && concurrency == 0 && !hasBucket) {
      throw BadValue.ofKey(
          "wait", "there is nothing to wait for without concurrency, or a burst or paced limit");
    }
    if (isForcedOpen != null && breaker == null) {
      throw BadValue.ofKey(
          "breaker", "the rule has no breaker; to switch it off, set its mode to degrade");
    }
    if (queue > 0 && !waits()) {
      throw BadValue.ofKey("queue", "nobody queues without a wait, such as 10s");
    }
    if (bandwidth > 0 && concurrency == 0) {
      throw BadValue.ofKey(
          "bandwidth", "a slowed response holds a thread, so the rule needs concurrency too");
    }
  }
}
