package dev.weir.benchmarks.harness;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;

/** Weighs what is alive. */
public final class Heap {
  /** A collector that leaves no garbage behind, and does not round arrays up to regions. */
  public static final List<String> FLAGS =
      List.of("-Xmx1g", "-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", "-XX:-UseTLAB");

  private Heap() {}

  public static long liveBytes() {
    // Caffeine holds on to recent writes until its upkeep has run in this pool.
    ForkJoinPool.commonPool().awaitQuiescence(10, TimeUnit.SECONDS);
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
