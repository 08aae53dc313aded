package dev.weir.benchmarks.limiter;

import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Visitor;
import java.util.function.Predicate;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.ThreadParams;

/** Decisions about clients that the limiter has seen once before. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class DecisionBenchmark {
  @Param("weir-window")
  public String contestant;

  @Param("1")
  public int clients;

  @Param("admitted")
  public String outcome;

  private Predicate<String> limiter;
  private String[] order;

  @Setup
  public void meetClients() {
    limiter = Contestant.named(contestant).limiter(admits() ? Quota.AMPLE : Quota.SINGLE);
    String[] keys = Visitor.addresses(clients);
    for (String key : keys) {
      if (!limiter.test(key)) {
        throw new IllegalStateException("The first call of " + key + " was refused");
      }
    }
    order = Visitor.shuffled(keys);
    System.gc(); // Clients are old objects in a server, and the set-up's garbage is not timed.
  }

  @Benchmark
  public void decide(Caller caller) {
    caller.count(limiter.test(caller.nextClient()));
  }

  private boolean admits() {
    return outcome.equals("admitted");
  }

  /** One of the benchmark's threads. */
  @State(Scope.Thread)
  public static class Caller extends Visitor {
    @Setup
    public void begin(DecisionBenchmark benchmark, ThreadParams thread) {
      start(benchmark.order, thread.getThreadIndex(), thread.getThreadCount());
    }

    @TearDown
    public void end(DecisionBenchmark benchmark) {
      verify(benchmark.admits());
    }
  }
}
