package dev.weir.redis;

import static dev.weir.testing.Eventually.until;

import dev.weir.redis.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Callers that all arrive while Redis is busy. */
final class Crowd {
  private Crowd() {}

  /** Holds Redis until all wait, so that all but the first few go in one call. */
  static <T> List<T> inOneCall(RedisServer redis, int callers, IntFunction<T> call) {
    List<Thread> threads = new ArrayList<>();
    List<CompletableFuture<T>> answers;
    redis.freeze();
    try {
      answers =
          IntStream.range(0, callers)
              .mapToObj(
                  i ->
                      CompletableFuture.supplyAsync(
                          () -> call.apply(i), task -> threads.add(new Thread(task))))
              .toList();
      threads.forEach(Thread::start);
      until(
          "all wait",
          () -> threads.stream().allMatch(t -> t.getState() == Thread.State.TIMED_WAITING));
    } finally {
      redis.thaw();
    }
    return answers.stream().map(CompletableFuture::join).toList();
  }
}
