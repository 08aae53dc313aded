package dev.weir.benchmarks.breaker;

import static dev.weir.benchmarks.harness.Column.count;
import static dev.weir.benchmarks.harness.Column.figure;
import static dev.weir.benchmarks.harness.Column.times;
import static dev.weir.benchmarks.harness.Column.whole;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Fork;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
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
  public List<Table> tables() {
    List<String> calls = List.of("r4j-count", "r4j-count-lock-free");
    List<String> time = List.of("r4j-time", "r4j-time-lock-free");
    return List.of(
        new Table(
            "breaker",
            count("Threads", "threads"),
            whole("Weir", "weir"),
            figure("Resilience4j, calls", "%,.0f", row -> row.of(row.best(calls))),
            figure("Resilience4j, time", "%,.0f", row -> row.of(row.best(time))),
            whole("By hand, no clock", "r4j-untimed"),
            whole("A clock read", "clock"),
            times("Against calls, time", "weir", calls).and(times("", "weir", time))));
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options)
      throws RunnerException {
    return List.of(
        new Fork(BreakerBenchmark.class, contestant, options)
            .threads(cell.number("threads"))
            .heap("256m")
            .nanosPerCall(1200, 500));
  }
}
