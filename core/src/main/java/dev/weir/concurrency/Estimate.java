package dev.weir.concurrency;

/**
 * What an automatic bulkhead believes of its service, as a pure function of what it has measured.
 *
 * <p>By Little's law, of the requests in flight only the share {@code baseline / latency} is being
 * worked on, and the rest queue. The limit is that share and some headroom, so it grows until
 * latency rises. A busy service never shows its baseline, so now and then a probe halves the work.
 *
 * @param baseline the mean latency without queueing; 0 at first
 * @param untilProbe the full windows left before the next probe; 0 during one
 */
record Estimate(double limit, double baseline, int untilProbe) {
  static final Estimate FIRST = new Estimate(20, 0, 3);

  private static final double HEADROOM = 1.5;
  private static final int WINDOWS_BETWEEN_PROBES = 40;
  private static final double MOST = 10_000;

  boolean isProbing() {
    return untilProbe == 0;
  }

  int slots() {
    return (int) Math.max(1, Math.round(isProbing() ? limit / HEADROOM / 2 : limit));
  }

  /** The estimate after a window with this mean latency and mean number in flight. */
  Estimate after(double latency, double inFlight, boolean wasFull) {
    if (isProbing()) {
      // If the baseline fell far, it may have further to go.
      boolean hasFallen = latency < 0.7 * baseline;
      return new Estimate(
          hasFallen ? limit * latency / baseline : limit,
          latency,
          hasFallen ? 1 : WINDOWS_BETWEEN_PROBES);
    }
    double base =
        baseline == 0
            ? latency
            : !wasFull || latency < baseline ? baseline + (latency - baseline) / 4 : baseline;
    if (!wasFull) {
      return new Estimate(limit, base, untilProbe);
    }
    double wanted = Math.min(MOST, HEADROOM * inFlight * Math.min(1, base / latency) + 1);
    boolean isQueueing = latency > 1.2 * base;
    boolean isInDoubt = latency > 2.5 * base;
    int until = isInDoubt ? Math.min(untilProbe - 1, 3) : isQueueing ? untilProbe - 1 : untilProbe;
    return new Estimate(isQueueing ? (limit + wanted) / 2 : Math.max(limit, wanted), base, until);
  }
}
