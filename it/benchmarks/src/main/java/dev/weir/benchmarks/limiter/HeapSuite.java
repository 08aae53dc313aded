package dev.weir.benchmarks.limiter;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Fork;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Ratio;
import dev.weir.benchmarks.harness.Suite;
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
        "weir-window",
        FULL_WINDOW,
        "weir-bucket",
        "bucket4j",
        "bucket4j-sync",
        "resilience4j",
        "guava",
        "sentinel");
  }

  @Override
  public List<Ratio> ratios() {
    List<String> bucket4j = List.of("bucket4j");
    return List.of(
        new Ratio("window vs Bucket4j", "weir-window", bucket4j),
        new Ratio("full window vs Bucket4j", FULL_WINDOW, bucket4j),
        new Ratio("bucket vs Bucket4j", "weir-bucket", bucket4j));
  }

  @Override
  public int defaultRounds() {
    return 1;
  }

  @Override
  public double measure(String contestant, Cell cell, Options options) throws RunnerException {
    return new Fork(HeapBenchmark.class, contestant, options)
        .param("clients", cell.get("clients"))
        // A collector that leaves no garbage behind, and does not round arrays up to regions.
        .flags("-Xmx1g", "-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", "-XX:-UseTLAB")
        .counter("bytesPerClient");
  }
}
