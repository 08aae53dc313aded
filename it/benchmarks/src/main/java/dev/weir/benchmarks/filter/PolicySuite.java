package dev.weir.benchmarks.filter;

import static dev.weir.benchmarks.harness.Column.micros;
import static dev.weir.benchmarks.harness.Column.whole;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Row;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import java.util.List;
import java.util.function.Predicate;
import org.openjdk.jmh.runner.RunnerException;

/** What quotas, bans, {@code count} and keys from the body cost a request. */
public final class PolicySuite implements Suite {
  @Override
  public String name() {
    return "policy";
  }

  @Override
  public String caption() {
    return "One request through the filter, around an empty chain. A key is its body's last field.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(
        Scenario.axis(
            Scenario.PLAIN,
            Scenario.RATE_QUOTA_BAN,
            Scenario.COUNT_KEPT,
            Scenario.COUNT_RETURNED,
            Scenario.FORM_SMALL,
            Scenario.FORM_LARGEST,
            Scenario.JSON_SMALL,
            Scenario.JSON_LARGEST));
  }

  @Override
  public List<String> contestants() {
    return List.of("weir");
  }

  @Override
  public List<Table> tables() {
    Predicate<Row> readsBody = row -> Scenario.of(row).compareTo(Scenario.FORM_SMALL) >= 0;
    return List.of(
        new Table(
                "policy",
                FilterSuite.label("With"),
                whole("ns", "weir"),
                FilterSuite.against("Of the first", Scenario.PLAIN))
            .where(readsBody.negate()),
        new Table("body-keys", FilterSuite.label("Key and body"), micros("µs", "weir"))
            .where(readsBody));
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options)
      throws RunnerException {
    return List.of(
        FilterBenchmark.nanos(contestant, Scenario.named(cell.get("scenario")), options));
  }
}
