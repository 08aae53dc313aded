package dev.weir.concurrency;

/**
 * Collects the latencies of an automatic bulkhead's requests in windows, and updates the {@link
 * LimitEstimate} after each. A window ends as soon as its mean is reliable, so a steady service is
 * tracked fastest.
 */
final class LatencySampler {
  private static final int MIN_SAMPLES = 20;
  private static final int ENOUGH_SAMPLES = 300;
  private static final double STANDARD_ERROR = 0.07;
  private static final long MIN_WINDOW_MICROS = 100_000;
  private static final double MIN_WINDOW_LATENCIES = 3;
  private static final double SETTLING_LATENCIES = 1.2;

  private LimitEstimate estimate = LimitEstimate.FIRST;
  private double settling = 1;
  private long since;
  private long samples;
  private long refusals;
  private double total;
  private double squares;

  LatencySampler(long now) {
    since = now;
  }

  int limit() {
    return estimate.slots();
  }

  /** A request found no free slot. */
  void wasFull() {
    refusals++;
  }

  /** A request has ended. Times are in microseconds. */
  void sample(long began, long now, boolean hasFailed) {
    double latency = (double) Math.max(1, now - began);
    // A window runs from one end of a request to another, so that batches do not skew its count.
    if (settling > 0) {
      if (now - since >= settling) {
        startWindow(now);
      }
      return;
    }
    // A fast failure says nothing of the service's speed.
    if (hasFailed && latency <= estimate.baseline()) {
      return;
    }
    samples++;
    total += latency;
    squares += latency * latency;
    double mean = total / (double) samples;
    long length = now - since;
    if (length >= Math.max(MIN_WINDOW_MICROS, MIN_WINDOW_LATENCIES * mean) && isPrecise()) {
      double inFlight = Math.min(limit(), total / (double) length);
      estimate =
          estimate.after(
              new LatencyWindow(
                  mean, spread(), inFlight, refusals / (double) (refusals + samples)));
      // The requests now in flight began under the old limit, so they are not sampled.
      since = now;
      settling = SETTLING_LATENCIES * mean;
    }
  }

  private void startWindow(long now) {
    since = now;
    settling = 0;
    samples = 0;
    refusals = 0;
    total = 0;
    squares = 0;
  }

  private boolean isPrecise() {
    return samples >= ENOUGH_SAMPLES
        || (samples >= MIN_SAMPLES && spread() <= STANDARD_ERROR * Math.sqrt((double) samples));
  }

  private double spread() {
    return Math.sqrt(Math.max(0, (double) samples * squares / (total * total) - 1));
  }
}
