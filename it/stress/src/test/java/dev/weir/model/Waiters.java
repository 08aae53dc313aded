package dev.weir.model;

import dev.weir.FakeClock;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Gives attempts that may wait a thread each, and tells when all have come to rest. A waiter looks
 * at a replaced clock every millisecond, so it is at rest once it has parked after such a look.
 */
final class Waiters implements InstantSource {
  private static final class Worker extends Thread {
    final FutureTask<?> work;
    volatile long looks;

    Worker(FutureTask<?> work) {
      super(work);
      this.work = work;
      setDaemon(true);
    }

    boolean isParkedByWeir() {
      Object blocker = LockSupport.getBlocker(this);
      return blocker != null && blocker.getClass().getName().startsWith("dev.weir.");
    }
  }

  private final FakeClock clock;
  private final List<Worker> workers = new ArrayList<>();

  Waiters(FakeClock clock) {
    this.clock = clock;
  }

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the worker itself writes.
  public Instant instant() {
    if (Thread.currentThread() instanceof Worker worker) {
      worker.looks++;
    }
    return clock.instant();
  }

  void start(Callable<?> work) {
    workers.add(new Worker(new FutureTask<>(work)));
    workers.get(workers.size() - 1).start();
  }

  boolean isEmpty() {
    return workers.isEmpty();
  }

  /** One that ends or moves on may wake another, so this goes round until nothing has. */
  void settle() throws Exception {
    for (int quietRounds = 0; quietRounds < 2 && !workers.isEmpty(); ) {
      quietRounds++;
      for (Worker worker : List.copyOf(workers)) {
        if (!comesToRest(worker)) {
          workers.remove(worker);
          worker.work.get();
          quietRounds = 0;
        }
      }
    }
  }

  /** Returns false if it has ended. */
  private static boolean comesToRest(Worker worker) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    long looks = worker.looks;
    while (!worker.work.isDone()) {
      if (worker.looks > looks + 1 && worker.isParkedByWeir()) {
        return true;
      }
      Promises.check(System.nanoTime() - deadline < 0, 4, "a request hangs");
      LockSupport.parkNanos(50_000);
    }
    return false;
  }
}
