package dev.weir.redis;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.testing.Threads;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/** Threads that call a limiter which has room for all of them. */
final class Load implements AutoCloseable {
  static final String LIMIT = "1000000/h";

  private static final int THREADS = 8;
  private static final int MOST_CALLS = 200_000;
  private static final long PAUSE_NANOS = 4_000_000;

  private final Limiter limiter;
  private final Map<String, Long> calls = new ConcurrentHashMap<>();
  private final AtomicInteger begun = new AtomicInteger();
  private final AtomicLong slowest = new AtomicLong();
  private final CompletableFuture<Void> running;
  private volatile boolean isStopped;

  /** Each call has a key of its own, so that a second charge cannot hide behind a lost one. */
  Load(Limiter limiter) {
    this(limiter, call -> "client" + call);
  }

  Load(Limiter limiter, IntFunction<String> keys) {
    this.limiter = limiter;
    running =
        CompletableFuture.runAsync(
            () -> Threads.together(THREADS, thread -> call(keys)),
            task -> new Thread(task).start());
    goOn();
  }

  private void call(IntFunction<String> keys) {
    for (int call; !isStopped && (call = begun.getAndIncrement()) < MOST_CALLS; ) {
      String key = keys.apply(call);
      long began = System.nanoTime();
      assertThat(limiter.tryAcquire(key).allowed()).as("%s is admitted", key).isTrue();
      slowest.accumulateAndGet(System.nanoTime() - began, Math::max);
      calls.merge(key, 1L, Long::sum);
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  /** Returns after some hundred more calls. */
  void goOn() {
    int goal = begun.get() + 200;
    until("the load goes on", () -> begun.get() >= goal || running.isDone());
  }

  /** Stops, and returns the calls for each key. Fails if one threw or was refused. */
  Map<String, Long> stop() {
    goOn();
    close();
    return calls;
  }

  void assertNoneChargedTwice() {
    assertThat(stop().keySet().stream().map(key -> Nodes.used(limiter, key)).distinct())
        .isSubsetOf(0L, 1L)
        .contains(1L);
  }

  Duration slowest() {
    return Duration.ofNanos(slowest.get());
  }

  @Override
  public void close() {
    isStopped = true;
    running.join();
  }
}
