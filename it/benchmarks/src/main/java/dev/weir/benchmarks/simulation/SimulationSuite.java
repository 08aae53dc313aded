package dev.weir.benchmarks.simulation;

import static dev.weir.benchmarks.harness.Column.figure;
import static dev.weir.benchmarks.harness.Column.words;

import com.google.common.math.Quantiles;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Column;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Row;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.testing.Backend;
import dev.weir.testing.Simulation;
import dev.weir.testing.Simulation.Outcome;
import dev.weir.testing.Story;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * {@code concurrency: auto} beside Netflix's limits. Time is virtual, so the machine does not
 * matter. Each round has its own seed; only Vegas also rolls dice of its own.
 */
public final class SimulationSuite implements Suite {
  private static final String WEIR = "weir";
  private static final long FIRST_SEED = 1000;

  private final Map<List<Object>, Integer> rounds = new HashMap<>();

  @Override
  public String name() {
    return "simulation";
  }

  @Override
  public String caption() {
    return "Goodput in percent, and the p99 of latency against unloaded, without and with the first"
        + " tenth of the last phase. A backend is its pool and its mean service time.";
  }

  @Override
  public List<Table> tables() {
    return List.of(
        new Table(
                "simulation",
                words("Limit", SimulationSuite::label),
                figure(
                    "Floods with 90% goodput and p99 within 3x",
                    "%.0f",
                    row ->
                        (double)
                            floods(row)
                                .filter(flood -> flood.own(0) >= 90 && flood.own(1) <= 3)
                                .count()),
                overFloods("Goodput: median, worst", "%.1f%%", 0, 0),
                overFloods("p99 against unloaded: median, worst", "%.2fx", 1, 100))
            .where(SimulationSuite::isFlood)
            .lineFor(Row::contestant));
  }

  private static String label(Row row) {
    if (row.contestant().equals(WEIR)) {
      return "`auto`";
    }
    return switch (Axis.constant(Netflix.class, row.contestant())) {
      case GRADIENT2 -> "Gradient2, without windows";
      case GRADIENT2_WINDOWED -> "Gradient2";
      case VEGAS -> "Vegas, without windows";
      case VEGAS_WINDOWED -> "Vegas";
    };
  }

  private static Column overFloods(String heading, String format, int figure, int worst) {
    return figure(heading, format, row -> percentile(row, figure, 50))
        .and(figure("", format, row -> percentile(row, figure, worst)));
  }

  private static double percentile(Row row, int figure, int index) {
    return Quantiles.percentiles()
        .index(index)
        .compute(floods(row).mapToDouble(flood -> flood.own(figure)).toArray());
  }

  private static Stream<Row> floods(Row row) {
    return row.everywhere().filter(SimulationSuite::isFlood);
  }

  /** At five times the capacity. */
  private static boolean isFlood(Row row) {
    Story story = Axis.constant(Story.class, row.cell().get("story"));
    return story.isFlood() && story != Story.MILD_FLOOD;
  }

  @Override
  public List<Axis> axes() {
    return List.of(
        new Axis("story", Axis.words(Story.values())),
        new Axis("backend", "4x50ms", "20x50ms", "200x50ms", "10x2ms", "20x2000ms"),
        new Axis("times", Axis.words(Backend.Times.values())));
  }

  @Override
  public List<String> contestants() {
    return Stream.concat(Stream.of(WEIR), Axis.words(Netflix.values()).stream()).toList();
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options) {
    String[] size = cell.get("backend").split("x|ms", -1);
    Outcome outcome =
        Simulation.run(
            Axis.constant(Story.class, cell.get("story")),
            new Backend(
                Integer.parseInt(size[0]),
                Integer.parseInt(size[1]),
                Axis.constant(Backend.Times.class, cell.get("times"))),
            FIRST_SEED + rounds.merge(List.of(contestant, cell), 1, Integer::sum),
            contestant.equals(WEIR)
                ? Simulation::auto
                : Axis.constant(Netflix.class, contestant)::door);
    return List.of(100 * outcome.goodput(), outcome.slowdown(), outcome.slowdownThroughout());
  }
}
