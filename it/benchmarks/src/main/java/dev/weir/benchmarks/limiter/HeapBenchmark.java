package dev.weir.benchmarks.limiter;

import dev.weir.FakeClock;
import dev.weir.benchmarks.harness.Heap;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Visitor;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** How much the live heap grows by a limiter and its clients. Nothing else holds their keys. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class HeapBenchmark {
  private static final Quota QUOTA = new Quota(100, Duration.ofMinutes(1));

  @Param("weir-window")
  public String contestant;

  @Param("1")
  public int clients;

  private final List<Object> kept = new ArrayList<>();

  @Benchmark
  public void fill(Result result) {
    // A first limiter takes the cost of loading the library's classes.
    kept.add(limiterWith(1));
    long before = Heap.liveBytes();
    kept.add(limiterWith(clients));
    result.bytesPerClient = (double) (Heap.liveBytes() - before) / clients;
  }

  private Object limiterWith(int count) {
    if (contestant.equals(HeapSuite.FULL_WINDOW)) {
      return fullWindows(count);
    }
    Predicate<String> limiter = Contestant.named(contestant).limiter(QUOTA);
    callEach(limiter, count, true);
    return limiter;
  }

  private static Object fullWindows(int count) {
    var clock = new FakeClock(Instant.parse("2027-01-01T00:00:00Z"));
    Predicate<String> limiter = Contestant.weir(Peers.weir().clock(clock), QUOTA.window());
    for (int request = 0; request < QUOTA.permits(); request++) {
      clock.advance(QUOTA.period().dividedBy(QUOTA.permits()));
      callEach(limiter, count, true);
    }
    callEach(limiter, count, false);
    return limiter;
  }

  static void callEach(Predicate<String> limiter, int count, boolean allowed) {
    for (int client = 0; client < count; client++) {
      if (limiter.test(Visitor.address(client)) != allowed) {
        throw new IllegalStateException("Client " + client + " should get allowed=" + allowed);
      }
    }
  }

  /** Carries the figure out of the fork. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Result {
    public double bytesPerClient;
  }
}
