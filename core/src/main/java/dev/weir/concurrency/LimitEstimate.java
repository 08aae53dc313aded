package dev.weir.concurrency;

/**
 * The right concurrency limit for a service, computed from measured latency. It is a pure function:
 * each {@link LatencyWindow} gives the next estimate.
 *
 * <p>By Little's law the service works on {@code throughput * baseline} requests at a time, and the
 * rest queue. In a flood the limit is that number and some headroom. Otherwise it only grows, since
 * a queue that drains by itself does no harm.
 *
 * <p>A flooded service never shows its baseline. So a probe lowers the limit in steps until
 * throughput begins to fall: then nothing queues, and the latency is the baseline.
 *
 * @param baseline the mean latency without queueing; 0 at first
 * @param capacity the throughput in a flood, as of the last probe
 * @param untilProbe the flooded windows left before the next probe; 0 during one
 */
record LimitEstimate(double limit, double baseline, double capacity, int untilProbe) {
  private static final int WINDOWS_BETWEEN_PROBES = 100;
  private static final int WINDOWS_AFTER_SURPRISE = 5;
  private static final double PROBE_STEP = 0.8;
  private static final double CALM_HEADROOM = 2.5;
  private static final double MAX_LIMIT = 10_000;

  /** A rise or fall by less than this factor is taken for none. */
  private static final double NOISE = 1.1;

  static final LimitEstimate FIRST = new LimitEstimate(20, 0, 0, WINDOWS_BETWEEN_PROBES);

  int slots() {
    return (int) Math.round(limit);
  }

  LimitEstimate after(LatencyWindow window) {
    if (untilProbe == 0) {
      return afterProbe(window);
    }
    double latency = window.latency();
    boolean isFaster = latency < baseline && window.differs(latency, baseline);
    var next =
        new LimitEstimate(
            limit, baseline == 0 || isFaster ? latency : baseline, capacity, untilProbe);
    return window.isFlood(next.baseline) ? next.afterFlood(window) : next.afterCalm(window);
  }

  private LimitEstimate afterCalm(LatencyWindow window) {
    double working = window.throughput() * baseline;
    if (!window.hasShortQueue(baseline)) {
      return this;
    }
    return withLimit(
        window.refused() > 0 ? limit + working / 3 : Math.max(limit, CALM_HEADROOM * working));
  }

  private LimitEstimate afterFlood(LatencyWindow window) {
    double throughput = window.throughput();
    double working = throughput * baseline;
    double wanted = limitFor(window, window.headroom() * working + 0.5);
    if (window.latency() < NOISE * baseline) {
      boolean isAboveCapacity = throughput > capacity && window.differs(throughput, capacity);
      return withLimit(Math.max(limit + 1, isAboveCapacity ? limit + working : wanted));
    }
    // A smaller pool and a slower service look the same from here.
    if (untilProbe == 1 || window.differs(throughput, capacity)) {
      return probe(window, throughput);
    }
    return new LimitEstimate((limit + wanted) / 2, baseline, capacity, untilProbe - 1);
  }

  private LimitEstimate afterProbe(LatencyWindow window) {
    if (NOISE * window.throughput() > capacity && slots() > 1) {
      return probe(window, (capacity + window.throughput()) / 2);
    }
    double wanted = limitFor(window, window.headroom() * capacity * window.latency() + 0.5);
    // Chance can end a probe too early, so a surprise is checked again soon.
    boolean isSurprise = window.differs(window.latency(), baseline);
    return new LimitEstimate(
        wanted,
        window.latency(),
        capacity,
        isSurprise ? WINDOWS_AFTER_SURPRISE : WINDOWS_BETWEEN_PROBES);
  }

  /** Goes to just under what the service is believed to work on, but by half at the most. */
  private LimitEstimate probe(LatencyWindow window, double throughput) {
    double working = Math.min(window.inFlight(), throughput * baseline);
    double step = limitFor(window, Math.max(PROBE_STEP * working, window.inFlight() / 2));
    return new LimitEstimate(Math.max(1, Math.min(slots() - 1, step)), baseline, throughput, 0);
  }

  /**
   * The limit that leaves slots for this many requests, on top of the slots that stayed held for
   * the whole window. If hanging requests could hold every slot, no window would ever end again.
   */
  private double limitFor(LatencyWindow window, double requests) {
    double held = slots() - window.inFlight();
    return Math.min(MAX_LIMIT, Math.max(held + 1, held > limit / 4 ? held + requests : requests));
  }

  private LimitEstimate withLimit(double wanted) {
    return new LimitEstimate(Math.min(MAX_LIMIT, wanted), baseline, capacity, untilProbe);
  }
}
