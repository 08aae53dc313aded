package dev.weir.model;

import dev.weir.redis.testing.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Plays seeds side by side, since a run mostly sleeps through its reload. Each fourth is on Redis.
 */
public final class ModelRuns {
  private static final int THREADS = 8;
  private static final int MOST_FAILURES = 20;
  private static final Logger LOG = Logger.getLogger("dev.weir");

  record Result(long runs, List<Throwable> failures) {}

  private ModelRuns() {}

  /**
   * Takes the seconds to go on for, and the first seed. With 0 seconds, it plays only that seed.
   */
  public static void main(String[] args) throws InterruptedException {
    long end = System.nanoTime() + Duration.ofSeconds(Long.parseLong(args[0])).toNanos();
    long first = Long.parseLong(args[1]);
    Result result = play(first, seed -> seed == first || System.nanoTime() - end < 0);
    result.failures.stream().limit(1).forEach(Throwable::printStackTrace);
    result.failures.forEach(e -> System.out.println(e.getMessage().lines().findFirst().orElse("")));
    System.out.printf(
        "%d runs from seed %d, %d failed%n", result.runs, first, result.failures.size());
    System.exit(result.failures.isEmpty() ? 0 : 1);
  }

  static Result play(long first, LongPredicate goesOn) throws InterruptedException {
    var next = new AtomicLong(first);
    var runs = new AtomicLong();
    Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    LOG.setLevel(Level.OFF);
    try (RedisServer redis = RedisServer.start()) {
      Runnable work =
          () -> {
            for (long seed = next.getAndIncrement();
                goesOn.test(seed) && failures.size() < MOST_FAILURES;
                seed = next.getAndIncrement()) {
              runs.incrementAndGet();
              try {
                Path folder = Files.createTempDirectory("weir-model");
                new Run(seed, seed % 4 == 0 ? redis.url() : null).play(folder);
                Files.delete(folder);
              } catch (Exception | AssertionError e) {
                failures.add(e);
              }
            }
          };
      List<Thread> threads = new ArrayList<>();
      for (int i = 0; i < THREADS; i++) {
        threads.add(new Thread(work));
        threads.get(i).start();
      }
      for (Thread thread : threads) {
        thread.join();
      }
    } finally {
      LOG.setLevel(null);
    }
    return new Result(runs.get(), List.copyOf(failures));
  }
}
