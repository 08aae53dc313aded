package dev.weir.rule;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Internal: what a rule does against overload, beside its limits. Each number is 0 where unused.
 *
 * @param concurrency the bulkhead's slots, or {@link #AUTO}
 * @param queue the most waiters; 0 for an equal share of {@code max-waiting}
 * @param bandwidth in bytes a second
 * @param shedAbove in percent of the CPU
 */
public record Overload(
    int concurrency,
    int concurrencyPerClient,
    Duration longestWait,
    int queue,
    long bandwidth,
    @Nullable BreakerSettings breaker,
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

  /** Not {@code equals}: on Java 17 a record's own keeps its class loader after an undeploy. */
  public boolean isSameAs(Overload other) {
    return parts().equals(other.parts());
  }

  private List<Object> parts() {
    Object ofBreaker =
        breaker == null
            ? List.of()
            : List.of(
                breaker.failureRate(),
                breaker.minimumCalls(),
                breaker.window(),
                breaker.openFor(),
                breaker.probes(),
                breaker.slowCall());
    return List.of(
        concurrency, concurrencyPerClient, longestWait, queue, bandwidth, ofBreaker, shedAbove);
  }

  /** Fails if these do not go together. */
  void check(boolean hasBucket) {
    if (waits() && concurrency == 0 && !hasBucket) {
      throw BadValue.ofKey(
          "wait", "there is nothing to wait for without concurrency, or a burst or paced limit");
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
