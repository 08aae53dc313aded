package dev.weir.benchmarks.filter;

import static dev.weir.benchmarks.harness.Column.adds;
import static dev.weir.benchmarks.harness.Column.whole;
import static dev.weir.benchmarks.harness.Column.words;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Fork;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.benchmarks.limiter.DecisionBenchmark;
import java.util.List;
import org.openjdk.jmh.runner.RunnerException;

/** What plans add to a decision. */
public final class PlansSuite implements Suite {
  @Override
  public String name() {
    return "plans";
  }

  @Override
  public String caption() {
    return "Nanoseconds for an admitted decision, with 10,000 clients on one thread.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("through", "filter", "java"));
  }

  @Override
  public List<String> contestants() {
    return List.of("without", "with");
  }

  @Override
  public List<Table> tables() {
    return List.of(
        new Table(
            "plans",
            words("Through", row -> isJava(row.cell()) ? "`plan(name).tryAcquire`" : "the filter"),
            whole("Without plans", "without"),
            whole("With three", "with"),
            adds("Plans add", "with", "without")));
  }

  /** The difference is about as small as that between two forks. */
  @Override
  public int defaultRounds() {
    return 5;
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options)
      throws RunnerException {
    boolean hasPlans = contestant.equals("with");
    return List.of(
        isJava(cell)
            ? new Fork(DecisionBenchmark.class, hasPlans ? "weir-plan" : "weir-window", options)
                .param("clients", Integer.toString(FilterBenchmark.CLIENTS))
                .heap("256m")
                .nanosPerCall(1300, 400)
            : FilterBenchmark.nanos(
                "weir", hasPlans ? Scenario.PLANS : Scenario.NO_PLANS, options));
  }

  private static boolean isJava(Cell cell) {
    return cell.get("through").equals("java");
  }
}
