package dev.weir.load;

import dev.weir.store.Time;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;

/**
 * The process's load, smoothed over about a second. Measuring begins with the first request, so the
 * start-up does not count. From then on a timer measures too, or a request after a pause would be
 * judged by the average of all that time.
 */
public final class LoadMonitor {
  public static final long SAMPLE_MICROS = 250_000;
  private static final double SMOOTHING_MICROS = 1_000_000;

  private final DoubleSupplier cpu;
  private final Time time;
  private final Consumer<Runnable> timer;
  private final Map<Integer, LoadShedder> shedders = new ConcurrentHashMap<>();
  private final ReentrantLock lock = new ReentrantLock();
  private volatile long sampledAt;
  private boolean isMeasuring;
  private double smoothed;

  /** {@code timer} runs its job every {@link #SAMPLE_MICROS}. */
  public LoadMonitor(DoubleSupplier cpu, Time time, Consumer<Runnable> timer) {
    this.cpu = cpu;
    this.time = time;
    this.timer = timer;
    this.sampledAt = time.steady() - SAMPLE_MICROS;
  }

  /** The shedder that refuses while the load is above this percentage. */
  public LoadShedder above(int percent) {
    return shedders.computeIfAbsent(percent, p -> new LoadShedder(this, p / 100.0));
  }

  void refresh() {
    long now = time.steady();
    if (Math.abs(now - sampledAt) < SAMPLE_MICROS || !lock.tryLock()) {
      return;
    }
    try {
      now = time.steady();
      long elapsed = Math.abs(now - sampledAt);
      if (!isMeasuring) {
        isMeasuring = true;
        sampledAt = now;
        var unused = cpu.getAsDouble(); // Each reading covers the time since the last.
        timer.accept(this::refresh);
      } else if (elapsed >= SAMPLE_MICROS) {
        sampledAt = now;
        smoothed +=
            (cpu.getAsDouble() - smoothed) * (1 - Math.exp((double) -elapsed / SMOOTHING_MICROS));
        for (LoadShedder shedder : shedders.values()) {
          shedder.observe(smoothed, elapsed);
        }
      }
    } finally {
      lock.unlock();
    }
  }
}
