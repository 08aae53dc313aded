package dev.weir.load;

/**
 * One threshold. Shedding lowers the load that set it off, so it ends only after the load has
 * stayed well below for a while, and that while doubles each time it was too soon.
 */
public final class LoadShedder {
  private static final double WELL_BELOW = 0.85;
  private static final long SHORTEST_CALM = 5_000_000;
  private static final long LONGEST_CALM = 80_000_000;
  private static final long TOO_SOON = 30_000_000;

  private final LoadMonitor load;
  private final double threshold;
  private volatile boolean isShedding;
  private volatile long calmNeeded = SHORTEST_CALM;
  private long calm;
  private long servedFor = TOO_SOON;

  LoadShedder(LoadMonitor load, double threshold) {
    this.load = load;
    this.threshold = threshold;
  }

  /** A guess at the microseconds until requests pass again; 0 if they do now. */
  public long refusesFor() {
    load.refresh();
    return isShedding ? calmNeeded : 0;
  }

  void observe(double level, long elapsed) {
    if (isShedding) {
      calm = level < threshold * WELL_BELOW ? calm + elapsed : 0;
      isShedding = calm < calmNeeded;
    } else if (level > threshold) {
      calmNeeded = servedFor < TOO_SOON ? Math.min(2 * calmNeeded, LONGEST_CALM) : SHORTEST_CALM;
      calm = 0;
      servedFor = 0;
      isShedding = true;
    } else {
      servedFor += elapsed;
    }
  }
}
