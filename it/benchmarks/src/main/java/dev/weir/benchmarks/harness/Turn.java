package dev.weir.benchmarks.harness;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Times calls in this JVM. For contestants that differ by less than two JVMs do, and so take short
 * turns in one.
 */
public final class Turn {
  private static final int CALLS_BETWEEN_CLOCK_READS = 64;

  private Turn() {}

  /** Repeats each call on a thread of its own. Returns a call's time as a thread sees it. */
  public static double nanosPerCall(List<Runnable> calls, int millis) {
    List<CompletableFuture<Double>> rates =
        calls.stream()
            .map(
                call ->
                    CompletableFuture.supplyAsync(
                        () -> callsPerNano(call, millis), task -> new Thread(task).start()))
            .toList();
    return calls.size() / rates.stream().mapToDouble(CompletableFuture::join).sum();
  }

  private static double callsPerNano(Runnable call, int millis) {
    long began = System.nanoTime();
    long calls = 0;
    long nanos;
    do {
      batch(call);
      calls += CALLS_BETWEEN_CLOCK_READS;
      nanos = System.nanoTime() - began;
    } while (nanos < millis * 1_000_000L);
    return (double) calls / nanos;
  }

  private static void batch(Runnable call) {
    for (int i = 0; i < CALLS_BETWEEN_CLOCK_READS; i++) {
      call.run();
    }
  }
}
