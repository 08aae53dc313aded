package dev.weir.store;

import java.time.Instant;
import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * A steady (monotonic) clock and the wall clock, in microseconds. The wall time is the steady time
 * plus an offset that is checked once a second, so one clock read gives both. Durations are
 * measured in steady time, so that setting the system clock neither grants nor withholds permits.
 */
public final class Time {
  private static final long CHECK_EVERY = 1_000_000;
  private static final long TOLERANCE = 1000;

  private final LongSupplier steady;
  private final InstantSource wall;
  private volatile long offset;
  private volatile long nextCheck = Long.MIN_VALUE;

  Time(LongSupplier steady, InstantSource wall) {
    this.steady = steady;
    this.wall = wall;
  }

  /** The system's time. */
  public static Time system() {
    InstantSource wall = InstantSource.system();
    long start = micros(wall.instant());
    long origin = System.nanoTime();
    return new Time(() -> start + (System.nanoTime() - origin) / 1000, wall);
  }

  /** Whatever this clock says, even where it jumps. */
  public static Time of(InstantSource clock) {
    return new Time(() -> micros(clock.instant()), clock);
  }

  static long micros(Instant instant) {
    return instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
  }

  /** Whether this time passes by itself, as a test's clock does not. */
  public boolean isSystem() {
    return wall.equals(InstantSource.system());
  }

  /** Reads the clock. */
  public long steady() {
    return steady.getAsLong();
  }

  /** The microseconds since the epoch at a steady time that has just been read. */
  public long epoch(long steadyNow) {
    if (steadyNow >= nextCheck) {
      updateOffset(steadyNow);
    }
    return steadyNow + offset;
  }

  private void updateOffset(long before) {
    long wallNow = micros(wall.instant());
    long after = steady();
    // A pause between the reads would look like a step of the clock.
    if (Math.abs(after - before) <= TOLERANCE) {
      if (Math.abs(wallNow - after - offset) > 2 * TOLERANCE) {
        offset = wallNow - after;
      }
      nextCheck = after + CHECK_EVERY;
    }
  }
}
