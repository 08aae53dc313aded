package dev.weir.concurrency;

/** Gathers the times of an automatic bulkhead's requests into windows, for its {@link Estimate}. */
public final class Gauge {
  private static final int FEWEST_SAMPLES = 40;
  private static final long SHORTEST_MICROS = 50_000;
  private static final int FEWEST_LATENCIES = 3;

  private Estimate estimate = Estimate.FIRST;
  private long since;
  private int samples;
  private long total;
  private boolean wasFull;

  public Gauge(long now) {
    since = now;
  }

  public int limit() {
    return estimate.slots();
  }

  /** A request found no free slot. */
  public void wasFull() {
    wasFull = true;
  }

  /** A request has ended. Times are in microseconds. */
  public void sample(long began, long now, boolean hasFailed) {
    long latency = Math.max(1, now - began);
    // Failing fast is not speed, and what queued before a probe is not what the probe measures.
    if ((hasFailed && (double) latency <= estimate.baseline())
        || (estimate.isProbing() && began < since)) {
      return;
    }
    samples++;
    total += latency;
    long length = now - since;
    if (samples >= FEWEST_SAMPLES
        && length >= Math.max(SHORTEST_MICROS, FEWEST_LATENCIES * total / samples)) {
      estimate =
          estimate.after((double) total / samples, (double) total / (double) length, wasFull);
      since = now;
      samples = 0;
      total = 0;
      wasFull = false;
    }
  }
}
