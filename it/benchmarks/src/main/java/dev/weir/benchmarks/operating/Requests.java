package dev.weir.benchmarks.operating;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Times each request until it is stopped. Returns the mean in nanoseconds, the longest in
 * milliseconds, the longest that met no garbage collection, and how often the thread had to wait.
 */
final class Requests implements Callable<List<Double>> {
  /** Shorter than any collection, and too rare for the look at the collectors to cost anything. */
  private static final long PAUSE_NANOS = 50_000;

  private final List<GarbageCollectorMXBean> collectors =
      ManagementFactory.getGarbageCollectorMXBeans();
  private final Runnable request;
  private volatile boolean isStopped;

  Requests(Runnable request) {
    this.request = request;
  }

  void stop() {
    isStopped = true;
  }

  @Override
  public List<Double> call() {
    long waitsBefore = waits();
    long collections = collections();
    long longest = 0;
    long longestAlone = 0;
    long count = 0;
    long began = System.nanoTime();
    long last = began;
    do {
      request.run();
      count++;
      long now = System.nanoTime();
      long took = now - last;
      last = now;
      longest = Math.max(longest, took);
      long seen = took > PAUSE_NANOS ? collections() : collections;
      if (seen == collections) {
        longestAlone = Math.max(longestAlone, took);
      }
      collections = seen;
    } while (!isStopped);
    return List.of(
        (double) (last - began) / count,
        longest / 1e6,
        longestAlone / 1e6,
        (double) (waits() - waitsBefore));
  }

  private long collections() {
    return collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
  }

  private static long waits() {
    ThreadInfo thread =
        ManagementFactory.getThreadMXBean().getThreadInfo(Thread.currentThread().getId());
    return thread.getBlockedCount() + thread.getWaitedCount();
  }
}
