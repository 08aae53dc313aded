package dev.weir.benchmarks.filter;

import static dev.weir.benchmarks.harness.Column.figure;
import static dev.weir.benchmarks.harness.Column.whole;
import static dev.weir.benchmarks.harness.Column.words;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Column;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Row;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import java.util.EnumSet;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.openjdk.jmh.runner.RunnerException;

/** The time of one request through a filter. */
public final class FilterSuite implements Suite {
  private static final String WEIR = "weir";
  private static final List<String> BUCKET4J = List.of("bucket4j", "bucket4j-sync");

  @Override
  public String name() {
    return "filter";
  }

  @Override
  public String caption() {
    return "Nanoseconds for one request through the filter, around an empty chain, with 10,000"
        + " clients on one thread.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(
        Scenario.axis(
            EnumSet.range(Scenario.PLAIN, Scenario.WAITING_ROOM).toArray(Scenario[]::new)));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Contestant.values());
  }

  @Override
  public List<Table> tables() {
    ToDoubleFunction<Row> bucket4j = row -> row.of(row.best(BUCKET4J));
    ToDoubleFunction<Row> bucket = row -> weir(row, Scenario.TOKEN_BUCKET);
    return List.of(
        new Table(
                "filter",
                whole("Window", WEIR),
                figure("Bucket", "%,.0f", bucket),
                figure("Bucket4j", "%,.0f", bucket4j),
                whole("Least", "least"),
                whole("Headers only", "headers-only"),
                figure(
                    "Window's share of Bucket4j",
                    "%.0f%%",
                    row -> 100 * row.of(WEIR) / bucket4j.applyAsDouble(row)),
                figure(
                    "Bucket's share",
                    "%.0f%%",
                    row -> 100 * bucket.applyAsDouble(row) / bucket4j.applyAsDouble(row)))
            .where(row -> Scenario.of(row) == Scenario.PLAIN),
        new Table(
                "filter-steps",
                whole("Floor", "least"),
                step("Exact window and counts", "least", "decision"),
                step("Calls to the container", "decision", "decision-and-container"),
                step("Matching and the pipeline", "decision-and-container", WEIR))
            .where(row -> Scenario.of(row) == Scenario.PLAIN),
        new Table(
                "filter-proxy",
                whole("Weir", WEIR),
                figure("Bucket4j", "%,.0f", bucket4j),
                figure(
                    "Weir's share of Bucket4j",
                    "%.0f%%",
                    row -> 100 * row.of(WEIR) / bucket4j.applyAsDouble(row)))
            .where(row -> Scenario.of(row) == Scenario.IPV4_ONE_PROXY),
        new Table(
                "filter-features",
                label("With"),
                whole("ns", WEIR),
                against("Of the first", Scenario.PLAIN))
            .where(row -> Scenario.of(row).compareTo(Scenario.ONE_PATH_RULE) < 0),
        new Table(
                "filter-rules",
                label("With"),
                whole("ns", WEIR),
                against("Of one rule", Scenario.ONE_PATH_RULE))
            .where(row -> Axis.word(Scenario.of(row)).contains("path-rule")),
        new Table(
                "filter-fallbacks",
                label("Answered by"),
                whole("ns", WEIR),
                against("Of the refusal", Scenario.REFUSAL))
            .where(row -> Scenario.of(row).refuses()));
  }

  private static Column step(String heading, String without, String with) {
    return figure(heading, "%,.0f", row -> row.of(with) - row.of(without));
  }

  static Column label(String heading) {
    return words(heading, row -> Scenario.of(row).label);
  }

  /** Weir's time as a multiple of that in another scenario. */
  static Column against(String heading, Scenario other) {
    return figure(heading, "%,.2fx", row -> row.of(WEIR) / weir(row, other));
  }

  private static double weir(Row row, Scenario scenario) {
    return row.at("scenario", Axis.word(scenario)).of(WEIR);
  }

  @Override
  public int defaultRounds() {
    return 5;
  }

  @Override
  public boolean enters(String contestant, Cell cell) {
    Scenario scenario = Scenario.named(cell.get("scenario"));
    return contestant.equals(WEIR)
        || scenario == Scenario.PLAIN
        || (scenario == Scenario.IPV4_ONE_PROXY && BUCKET4J.contains(contestant));
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options)
      throws RunnerException {
    return List.of(
        FilterBenchmark.nanos(contestant, Scenario.named(cell.get("scenario")), options));
  }
}
