package dev.weir.benchmarks.limiter;

import static dev.weir.benchmarks.harness.Column.count;
import static dev.weir.benchmarks.harness.Column.figure;
import static dev.weir.benchmarks.harness.Column.times;
import static dev.weir.benchmarks.harness.Column.whole;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Fork;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Row;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Predicate;
import org.openjdk.jmh.runner.RunnerException;

/** The time of one decision in memory. */
public final class MemorySuite implements Suite {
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
        new Axis("clients", "1", "1000", "50000", "1000000"));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(
        EnumSet.complementOf(EnumSet.of(Contestant.WEIR_PLAN)).toArray(Contestant[]::new));
  }

  @Override
  public List<Table> tables() {
    List<String> bucket4j = List.of("bucket4j", "bucket4j-sync");
    Predicate<Row> isAdmitted = row -> row.cell().get("outcome").equals("admitted");
    return List.of(
        againstFastest("memory").where(isAdmitted),
        new Table(
                "memory-peers",
                count("Threads", "threads"),
                count("Clients", "clients"),
                figure("Bucket4j", "%,.0f", row -> row.of(row.best(bucket4j))),
                whole("Resilience4j", "resilience4j"),
                whole("Guava", "guava"),
                whole("Sentinel", "sentinel"),
                times("Weir against Bucket4j", "weir-window", bucket4j)
                    .and(times("", "weir-bucket", bucket4j)))
            .where(isAdmitted),
        againstFastest("memory-refused").where(isAdmitted.negate()));
  }

  private static Table againstFastest(String name) {
    List<String> peers = List.of("bucket4j", "bucket4j-sync", "resilience4j", "guava", "sentinel");
    return new Table(
        name,
        count("Threads", "threads"),
        count("Clients", "clients"),
        whole("Window", "weir-window"),
        whole("Bucket", "weir-bucket"),
        figure("Fastest peer", "%,.0f", row -> row.of(row.best(peers))),
        times("Window is", "weir-window", peers),
        times("Bucket is", "weir-bucket", peers),
        whole("Clock", "clock"),
        whole("Caffeine", "caffeine"),
        whole("Least", "least"));
  }

  /** A clock read does not depend on the clients, and Sentinel is ten times behind the others. */
  @Override
  public boolean enters(String contestant, Cell cell) {
    boolean admits = cell.get("outcome").equals("admitted");
    boolean plain = admits && cell.number("threads") == 1;
    return switch (Contestant.named(contestant)) {
      case CLOCK -> admits && cell.number("clients") == 1;
      case CAFFEINE, LEAST -> admits;
      case BUCKET4J_SYNC -> plain;
      case SENTINEL -> plain && cell.number("clients") == 1000;
      default -> true;
    };
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options)
      throws RunnerException {
    // Sentinel's long chain of slots takes the compiler more time than the others.
    boolean isSlow = Contestant.named(contestant) == Contestant.SENTINEL;
    boolean fills =
        Contestant.named(contestant) == Contestant.WEIR_WINDOW
            && cell.get("outcome").equals("admitted");
    int warmup = isSlow || fills ? 2200 : 600;
    return List.of(
        new Fork(DecisionBenchmark.class, contestant, options)
            .param("clients", cell.get("clients"))
            .param("outcome", cell.get("outcome"))
            .threads(cell.number("threads"))
            .heap(cell.number("clients") < 1_000_000 ? "256m" : "1536m")
            .nanosPerCall(warmup, 400));
  }
}
