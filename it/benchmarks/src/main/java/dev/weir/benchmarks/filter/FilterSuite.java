package dev.weir.benchmarks.filter;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Fork;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Ratio;
import dev.weir.benchmarks.harness.Suite;
import java.util.List;
import org.openjdk.jmh.runner.RunnerException;

/** The time of one request through a filter. */
public final class FilterSuite implements Suite {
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
    return List.of(new Axis("scenario", Axis.words(Scenario.values())));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Contestant.values());
  }

  @Override
  public List<Ratio> ratios() {
    return List.of(
        new Ratio("Weir vs faster Bucket4j", "weir", List.of("bucket4j", "bucket4j-sync")));
  }

  @Override
  public boolean enters(String contestant, Cell cell) {
    return Contestant.named(contestant) == Contestant.WEIR
        || Scenario.named(cell.get("scenario")) == Scenario.PLAIN;
  }

  @Override
  public double measure(String contestant, Cell cell, Options options) throws RunnerException {
    return new Fork(FilterBenchmark.class, contestant, options)
        .param("scenario", cell.get("scenario"))
        .heap("256m")
        .nanosPerCall(1500, 700);
  }
}
