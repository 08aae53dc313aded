package dev.weir.benchmarks.breaker;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Fork;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Ratio;
import dev.weir.benchmarks.harness.Suite;
import java.util.List;
import org.openjdk.jmh.runner.RunnerException;

/** The time of a call through a closed breaker. */
public final class BreakerSuite implements Suite {
  @Override
  public String name() {
    return "breaker";
  }

  @Override
  public String caption() {
    return "Nanoseconds for a call through a closed breaker, as each thread sees it.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("threads", "1", "2"));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Contestant.values());
  }

  @Override
  public List<Ratio> ratios() {
    return List.of(
        new Ratio("vs count", "weir", List.of("r4j-count", "r4j-count-lock-free")),
        new Ratio("vs time", "weir", List.of("r4j-time", "r4j-time-lock-free")));
  }

  @Override
  public double measure(String contestant, Cell cell, Options options) throws RunnerException {
    return new Fork(BreakerBenchmark.class, contestant, options)
        .threads(cell.number("threads"))
        .heap("256m")
        .nanosPerCall(1200, 500);
  }
}
