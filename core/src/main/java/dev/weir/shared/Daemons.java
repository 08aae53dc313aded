package dev.weir.shared;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Weir's own threads, which never keep a process alive or outlast an undeploy. */
public final class Daemons {
  private static final long END_MILLIS = 3000;

  private Daemons() {}

  public static Thread create(String job, Runnable work) {
    // It may be made during a request, whose thread-locals and class loader must not stay with it.
    var thread = new Thread(null, work, "weir-" + job, 0, false);
    thread.setContextClassLoader(Daemons.class.getClassLoader());
    thread.setDaemon(true);
    return thread;
  }

  /** Interrupts a thread and waits for its end, so that a container finds no thread left. */
  public static void stop(Thread thread) {
    thread.interrupt();
    try {
      thread.join(END_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A timer whose threads start with its first tasks. */
  public static ScheduledThreadPoolExecutor scheduler(String job, int threads) {
    var scheduler = new ScheduledThreadPoolExecutor(threads, work -> create(job, work));
    scheduler.setRemoveOnCancelPolicy(true);
    return scheduler;
  }

  /** Stops a pool and waits for its end. */
  public static void stop(ExecutorService pool) {
    pool.shutdownNow();
    awaitEnd(pool);
  }

  static void awaitEnd(ExecutorService pool) {
    try {
      pool.awaitTermination(END_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
