package dev.weir.demo;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;

/** Exports that are made later, one at a time. Both the queue and the results are bounded. */
final class Reports implements AutoCloseable {
  static final String REPORT = "{\"orders\": 1284, \"bestSeller\": \"Canoe\"}";

  private static final int MOST_WAITING = 5;
  private static final int MOST_KEPT = 100;
  private static final long MILLIS_EACH = 700;

  private final ExecutorService worker =
      new ThreadPoolExecutor(1, 1, 0, SECONDS, new ArrayBlockingQueue<>(MOST_WAITING));
  private final Map<String, Future<?>> jobs = new LinkedHashMap<>();
  private final Backend backend;

  Reports(Backend backend) {
    this.backend = backend;
  }

  /** Queues a report and returns its id, unless the queue is full. */
  synchronized Optional<String> order() {
    String id = UUID.randomUUID().toString();
    try {
      jobs.put(id, worker.submit(this::make));
    } catch (RejectedExecutionException full) {
      return Optional.empty();
    }
    if (jobs.size() > MOST_KEPT) {
      jobs.remove(jobs.keySet().iterator().next());
    }
    return Optional.of(id);
  }

  synchronized Optional<Future<?>> find(String id) {
    return Optional.ofNullable(jobs.get(id));
  }

  private String make() throws InterruptedException {
    backend.awaitRepair();
    Thread.sleep(MILLIS_EACH);
    return REPORT;
  }

  @Override
  public void close() {
    worker.shutdownNow();
  }
}
