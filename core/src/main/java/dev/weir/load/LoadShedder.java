package dev.weir.load;

/**
 * Refuses requests while the load is above one threshold. Shedding itself lowers the load, so it
 * ends only after the load has stayed well below the threshold for a while. That time doubles
 * whenever shedding has to resume soon after.
 */
public final class LoadShedder {
  private static final double RECOVERY_FACTOR = 0.85;
  private static final long MIN_CALM_MICROS = 5_000_000;
  private static final long MAX_CALM_MICROS = 80_000_000;
  private static final long RELAPSE_MICROS = 30_000_000;

  private final LoadMonitor load;
  private final double threshold;
  private volatile boolean isShedding;
  private volatile long calmNeeded = MIN_CALM_MICROS;
  private long calm;
  private long servedFor = RELAPSE_MICROS;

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
      calm = level < threshold * RECOVERY_FACTOR ? calm + elapsed : 0;
      isShedding = calm < calmNeeded;
    } else if (level > threshold) {
      calmNeeded =
          servedFor < RELAPSE_MICROS ? Math.min(2 * calmNeeded, MAX_CALM_MICROS) : MIN_CALM_MICROS;
      calm = 0;
      servedFor = 0;
      isShedding = true;
    } else {
      servedFor += elapsed;
    }
  }
}
