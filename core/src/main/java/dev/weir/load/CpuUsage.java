package dev.weir.load;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.DoubleSupplier;

/** The share of its CPU that the process has used since the last call. For one thread at a time. */
public final class CpuUsage implements DoubleSupplier {
  private final OperatingSystemMXBean system =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private long cpuNanos = system.getProcessCpuTime();
  private long wallNanos = System.nanoTime();

  @Override
  public double getAsDouble() {
    long cpu = system.getProcessCpuTime();
    long wall = System.nanoTime();
    double ofProcessors =
        (double) (cpu - cpuNanos)
            / (double) Math.max(1, wall - wallNanos)
            / system.getAvailableProcessors();
    cpuNanos = cpu;
    wallNanos = wall;
    // The JVM's own figure knows of a quota such as half a core, but not of an affinity mask.
    double ofQuota = system.getProcessCpuLoad();
    return Math.min(1, ofQuota > ofProcessors ? ofQuota : ofProcessors);
  }
}
