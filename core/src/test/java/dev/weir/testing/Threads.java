package dev.weir.testing;

import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;

/** Runs work on several threads at once. */
public final class Threads {
  private Threads() {}

  /** Starts the threads together, gives each its number, and waits for all. */
  public static void together(int count, IntConsumer work) {
    var start = new Phaser(count);
    var running = new ArrayList<CompletableFuture<Void>>();
    for (int i = 0; i < count; i++) {
      int number = i;
      running.add(
          CompletableFuture.runAsync(
              () -> {
                start.arriveAndAwaitAdvance();
                work.accept(number);
              },
              task -> new Thread(task).start()));
    }
    running.forEach(done -> done.orTimeout(2, TimeUnit.MINUTES).join());
  }
}
