package dev.weir.benchmarks.simulation;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Suite;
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
    return "Goodput lost, per thousand: in a flood the pool's idle time, and below capacity the"
        + " requests refused. A backend is its pool and its mean service time.";
  }

  @Override
  public List<String> sideCaptions() {
    return List.of(
        "The p99 of latency in percent of unloaded, after the first tenth of the last phase.",
        "The same with that tenth.");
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
  public double measure(String contestant, Cell cell, Options options) {
    return measureAll(contestant, cell, options).get(0);
  }

  @Override
  public List<Double> measureAll(String contestant, Cell cell, Options options) {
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
    return List.of(
        1000 * (1 - outcome.goodput()),
        100 * outcome.slowdown(),
        100 * outcome.slowdownThroughout());
  }
}
