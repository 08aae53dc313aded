package dev.weir.benchmarks.limiter;

import static dev.weir.benchmarks.harness.Column.times;
import static dev.weir.benchmarks.harness.Column.whole;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Fork;
import dev.weir.benchmarks.harness.Heap;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import java.util.List;
import org.openjdk.jmh.runner.RunnerException;

/** The heap that a client takes. */
public final class HeapSuite implements Suite {
  static final String FULL_WINDOW = "weir-full-window";

  @Override
  public String name() {
    return "heap";
  }

  @Override
  public String caption() {
    return "Bytes retained for each client under 100/min, key included. Each client has made one"
        + " request, or 100 spread over the minute in the full window.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("clients", "100000"));
  }

  @Override
  public List<String> contestants() {
    return List.of(
        "weir-window", FULL_WINDOW, "weir-bucket", "bucket4j", "resilience4j", "guava", "sentinel");
  }

  @Override
  public List<Table> tables() {
    return List.of(
        new Table(
            "heap",
            whole("Window, one request", "weir-window"),
            whole("Bucket", "weir-bucket"),
            whole("Full window", FULL_WINDOW),
            whole("Bucket4j", "bucket4j"),
            whole("Resilience4j", "resilience4j"),
            whole("Guava", "guava"),
            whole("Sentinel", "sentinel"),
            times("Against Bucket4j", "weir-window", List.of("bucket4j"))
                .and(times("", "weir-bucket", List.of("bucket4j")))));
  }

  @Override
  public int defaultRounds() {
    return 1;
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options)
      throws RunnerException {
    return List.of(
        new Fork(HeapBenchmark.class, contestant, options)
            .param("clients", cell.get("clients"))
            .flags(Heap.FLAGS)
            .counter("bytesPerClient"));
  }
}
