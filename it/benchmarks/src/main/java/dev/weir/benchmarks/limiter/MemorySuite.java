package dev.weir.benchmarks.limiter;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Fork;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Ratio;
import dev.weir.benchmarks.harness.Suite;
import java.util.List;
import org.openjdk.jmh.runner.RunnerException;

/** The time of one decision in memory. */
public final class MemorySuite implements Suite {
  /** Sentinel remembers 4,000 values of a parameter for each second of the period. */
  private static final int SENTINEL_CLIENTS = 40_000;

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public String caption() {
    return "Nanoseconds for one decision, as each thread sees it.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(
        new Axis("outcome", "admitted", "refused"),
        new Axis("threads", "1", "2"),
        new Axis("clients", "1", "10000", "1000000"));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Contestant.values());
  }

  @Override
  public List<Ratio> ratios() {
    List<String> bucket4j = List.of("bucket4j");
    List<String> all = List.of("bucket4j", "bucket4j-sync", "resilience4j", "guava", "sentinel");
    return List.of(
        new Ratio("window vs Bucket4j", "weir-window", bucket4j),
        new Ratio("bucket vs Bucket4j", "weir-bucket", bucket4j),
        new Ratio("window vs fastest", "weir-window", all),
        new Ratio("bucket vs fastest", "weir-bucket", all));
  }

  @Override
  public boolean enters(String contestant, Cell cell) {
    boolean plain = cell.number("threads") == 1 && cell.get("outcome").equals("admitted");
    return switch (Contestant.named(contestant)) {
      case CLOCK -> plain && cell.number("clients") == 1;
      case CAFFEINE, BUCKET4J_SYNC -> plain;
      case SENTINEL -> plain && cell.number("clients") <= SENTINEL_CLIENTS;
      default -> true;
    };
  }

  @Override
  public double measure(String contestant, Cell cell, Options options) throws RunnerException {
    // Sentinel's long chain of slots takes the compiler more time than the others.
    boolean isSlow = Contestant.named(contestant) == Contestant.SENTINEL;
    boolean fills =
        Contestant.named(contestant) == Contestant.WEIR_WINDOW
            && cell.get("outcome").equals("admitted");
    int warmup = isSlow || fills ? 2200 : 600;
    return new Fork(DecisionBenchmark.class, contestant, options)
        .param("clients", cell.get("clients"))
        .param("outcome", cell.get("outcome"))
        .threads(cell.number("threads"))
        .heap(cell.number("clients") < 1_000_000 ? "256m" : "1536m")
        .nanosPerCall(warmup, 500);
  }
}
