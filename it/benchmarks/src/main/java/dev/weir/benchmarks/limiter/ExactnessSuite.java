package dev.weir.benchmarks.limiter;

import static dev.weir.benchmarks.harness.Column.whole;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** What a limit lets through when a client hammers it, in real time. */
public final class ExactnessSuite implements Suite {
  private static final Quota QUOTA = new Quota(20, Duration.ofSeconds(2));
  private static final Duration PAUSE = Duration.ofSeconds(3);
  private static final Duration HAMMERING = Duration.ofSeconds(5);

  @Override
  public String name() {
    return "exactness";
  }

  @Override
  public String caption() {
    return "The most requests admitted in any 2 seconds, for a client that calls once, pauses for"
        + " 3 seconds and then hammers for 5.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("limit", QUOTA.window()));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Contestant.WEIR_WINDOW, Contestant.BUCKET4J, Contestant.RESILIENCE4J);
  }

  @Override
  public List<Table> tables() {
    return List.of(
        new Table(
            "exactness",
            whole("Weir", "weir-window"),
            whole("Bucket4j", "bucket4j"),
            whole("Resilience4j", "resilience4j")));
  }

  @Override
  public int defaultRounds() {
    return 1;
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options)
      throws InterruptedException {
    List<Call> admitted = hammer(Contestant.named(contestant).limiter(QUOTA));
    return List.of(
        (double)
            admitted.stream()
                .mapToLong(first -> admitted.stream().filter(first::sharesPeriodWith).count())
                .max()
                .orElseThrow());
  }

  private static List<Call> hammer(Predicate<String> limiter) throws InterruptedException {
    // Clients do not arrive just as a limiter's own period begins.
    boolean unused = limiter.test("client");
    Thread.sleep(PAUSE.toMillis());

    List<Call> admitted = new ArrayList<>();
    long start = System.nanoTime();
    for (long now = start; now - start < HAMMERING.toNanos(); now = System.nanoTime()) {
      if (limiter.test("client")) {
        admitted.add(new Call(now, System.nanoTime()));
      }
    }
    return admitted;
  }

  /** The limiter decided somewhere between these two readings of the clock. */
  private record Call(long began, long ended) {
    /** Only where that is certain, so that a pause of this thread never counts against anyone. */
    boolean sharesPeriodWith(Call later) {
      return later.began - began >= 0 && later.ended - began < QUOTA.period().toNanos();
    }
  }
}
