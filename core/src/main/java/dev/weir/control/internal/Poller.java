package dev.weir.control.internal;

import dev.weir.spi.ThrottledLog;
import dev.weir.spi.internal.Daemons;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Runs the two periodic jobs: polling the rules file and the overrides. Each has a thread, so
 * neither delays the other.
 */
final class Poller {
  private final ScheduledThreadPoolExecutor timer = Daemons.scheduler("control", 2);
  private final ThrottledLog failure = new ThrottledLog();

  void every(long millis, Runnable job) {
    try {
      var unused =
          timer.scheduleWithFixedDelay(() -> run(job), millis, millis, TimeUnit.MILLISECONDS);
    } catch (RejectedExecutionException e) {
      // Weir has been closed.
    }
  }

  /** A job that threw would never be run again. */
  private void run(Runnable job) {
    try {
      job.run();
    } catch (Throwable e) {
      failure.sampled(count -> "Weir's look for changed rules threw " + ThrottledLog.describe(e));
    }
  }

  void close() {
    Daemons.stop(timer);
  }
}
