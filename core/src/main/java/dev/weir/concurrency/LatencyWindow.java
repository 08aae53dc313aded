package dev.weir.concurrency;

/**
 * What a {@link LatencySampler} has measured under one limit.
 *
 * @param latency the mean, in microseconds
 * @param spread the standard deviation of latency, over its mean
 * @param inFlight the mean number in flight, of requests that have ended since
 * @param refused the share of requests that found no free slot
 */
record LatencyWindow(double latency, double spread, double inFlight, double refused) {
  /** Requests in a microsecond. */
  double throughput() {
    return inFlight / latency;
  }

  /** Whether two figures differ by more than this service's random variation. */
  boolean differs(double one, double other) {
    double chance = 1.15 + 0.4 * Math.min(spread, 2);
    return one > chance * other || other > chance * one;
  }

  /** An uneven service needs a longer queue to stay busy, and its slowest requests hide that. */
  double headroom() {
    return 1.2 + 0.5 * Math.min(spread, 1);
  }

  /** Chance also causes refusals below capacity, but not many together with a long queue. */
  boolean isFlood(double baseline) {
    return refused * latency > 0.1 * usualQueueing() * baseline;
  }

  boolean hasShortQueue(double baseline) {
    return latency < usualQueueing() * baseline;
  }

  private double usualQueueing() {
    return 2 + 2 * Math.min(spread, 1.5);
  }
}
