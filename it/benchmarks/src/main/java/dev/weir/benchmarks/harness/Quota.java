package dev.weir.benchmarks.harness;

import java.time.Duration;

/** A limit, in terms that each contestant can be set up from. */
public record Quota(int permits, Duration period) {
  /**
   * More than any contestant can spend. The period is short enough for a sliding window to fill
   * during the warm-up, so that it is measured with all of its entries.
   */
  public static final Quota AMPLE = new Quota(1_000_000_000, Duration.ofSeconds(2));

  /** Spent by a client's first call, for the rest of a run. */
  public static final Quota SINGLE = new Quota(1, Duration.ofHours(1));

  /** As Weir's sliding window. */
  public String window() {
    return permits + "/" + period.toSeconds() + "s";
  }

  /** As Weir's token bucket. */
  public String bucket() {
    return window() + " burst " + permits;
  }
}
