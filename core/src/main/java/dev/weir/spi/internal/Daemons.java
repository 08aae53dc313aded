package dev.weir.spi.internal;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Weir's own threads, which never keep a process alive or outlast an undeploy. */
public final class Daemons {
  private static final long END_MILLIS = 3000;
  private static final int MOST_THREADS = 1024;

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
    var scheduler = new ScheduledThreadPoolExecutor(threads, new TrackingFactory(job));
    scheduler.setRemoveOnCancelPolicy(true);
    return scheduler;
  }

  /** For calls that block: each gets a thread at once, or is rejected. */
  public static ThreadPoolExecutor pool(String job) {
    return new ThreadPoolExecutor(
        0, MOST_THREADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), new TrackingFactory(job));
  }

  /** Stops a pool and waits for its end. */
  public static void stop(ThreadPoolExecutor pool) {
    pool.shutdownNow();
    awaitEnd(pool);
  }

  /** Waits for the end of a pool that has been shut down. */
  public static void awaitEnd(ThreadPoolExecutor pool) {
    try {
      // A pool ends a moment before its threads do, in which Tomcat would report a leak.
      if (pool.awaitTermination(END_MILLIS, TimeUnit.MILLISECONDS)
          && pool.getThreadFactory() instanceof TrackingFactory factory) {
        factory.threads.forEach(Daemons::stop);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Makes a pool's threads, and remembers them. */
  private static final class TrackingFactory implements ThreadFactory {
    private final String job;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    TrackingFactory(String job) {
      this.job = job;
    }

    @Override
    public Thread newThread(Runnable work) {
      threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
      Thread thread = create(job, work);
      threads.add(thread);
      return thread;
    }
  }
}
