package dev.weir.demo;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Semaphore;

/** A small pool of make-believe database connections. */
final class Pool {
  private static final int CONNECTIONS = 8;

  private final Semaphore free = new Semaphore(CONNECTIONS, true);

  /** Stands in for a query that takes so long. */
  static Runnable query(long millis) {
    return () -> {
      try {
        Thread.sleep(millis);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    };
  }

  /** Runs the query on a connection, or returns false if none comes free within a second. */
  boolean run(Runnable query) throws InterruptedException {
    if (!free.tryAcquire(1, SECONDS)) {
      return false;
    }
    try {
      query.run();
      return true;
    } finally {
      free.release();
    }
  }

  String toJson() {
    return "{\"size\": %s, \"busy\": %s, \"waiting\": %s}"
        .formatted(CONNECTIONS, CONNECTIONS - free.availablePermits(), free.getQueueLength());
  }
}
