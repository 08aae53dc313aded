package dev.weir.benchmarks.breaker;

import dev.weir.benchmarks.harness.Axis;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Calls that do nothing, through one breaker. A refusal would throw, and stop the run. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class BreakerBenchmark {
  @Param("weir")
  public String contestant;

  private Supplier<Object> guarded;

  @Setup
  public void guard() {
    guarded = Axis.constant(Contestant.class, contestant).around(() -> "paid");
  }

  @Benchmark
  public Object call() {
    return guarded.get();
  }
}
