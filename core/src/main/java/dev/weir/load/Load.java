package dev.weir.load;

import dev.weir.store.Time;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.DoubleSupplier;

/**
 * The process's load, smoothed over about a second. Whichever request finds it stale measures it.
 */
public final class Load {
  private static final long SAMPLE_MICROS = 250_000;
  private static final double SMOOTHING_MICROS = 1_000_000;

  private final DoubleSupplier cpu;
  private final Time time;
  private final Map<Integer, Shedder> shedders = new ConcurrentHashMap<>();
  private final ReentrantLock lock = new ReentrantLock();
  private volatile long sampledAt;
  private double smoothed;

  public Load(DoubleSupplier cpu, Time time) {
    this.cpu = cpu;
    this.time = time;
    this.sampledAt = time.steady();
  }

  /** A switch that is off while the load is above this percentage. */
  public Shedder above(int percent) {
    return shedders.computeIfAbsent(percent, p -> new Shedder(this, p / 100.0));
  }

  void refresh() {
    long now = time.steady();
    if (Math.abs(now - sampledAt) < SAMPLE_MICROS || !lock.tryLock()) {
      return;
    }
    try {
      now = time.steady();
      long elapsed = Math.abs(now - sampledAt);
      if (elapsed >= SAMPLE_MICROS) {
        sampledAt = now;
        smoothed +=
            (cpu.getAsDouble() - smoothed) * (1 - Math.exp((double) -elapsed / SMOOTHING_MICROS));
        for (Shedder shedder : shedders.values()) {
          shedder.observe(smoothed, elapsed);
        }
      }
    } finally {
      lock.unlock();
    }
  }
}
