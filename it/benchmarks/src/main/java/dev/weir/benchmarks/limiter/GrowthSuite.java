package dev.weir.benchmarks.limiter;

import static dev.weir.benchmarks.harness.Column.figure;
import static dev.weir.benchmarks.harness.Column.whole;
import static dev.weir.benchmarks.harness.Column.words;

import com.google.common.base.Verify;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.benchmarks.filter.Exchange;
import dev.weir.benchmarks.filter.Scenario;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Heap;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** How the live heap grows with ten times the clients, rules or waiters. */
public final class GrowthSuite implements Suite {
  @Override
  public String name() {
    return "growth";
  }

  @Override
  public String caption() {
    return "Bytes of heap retained. A waiter's thread is the caller's, and is not counted.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("of", "clients", "rules", "waiters"));
  }

  @Override
  public List<String> contestants() {
    return List.of("some", "tenfold");
  }

  @Override
  public List<Table> tables() {
    return List.of(
        new Table(
            "growth",
            words("Of", row -> row.cell().get("of")),
            figure("Number", "%,.0f", row -> some(row.cell())),
            whole("Bytes", "some"),
            whole("For ten times as many", "tenfold"),
            figure("Growth", "%.1fx", row -> row.of("tenfold") / row.of("some"))));
  }

  @Override
  public List<String> flags() {
    return Heap.FLAGS;
  }

  private static int some(Cell cell) {
    return cell.get("of").equals("clients") ? 10_000 : 100;
  }

  /** The first round also loads classes, and the median leaves it out. */
  @Override
  public List<Double> measure(String contestant, Cell cell, Options options) throws Exception {
    int count = some(cell) * (contestant.equals("some") ? 1 : 10);
    long bytes =
        switch (cell.get("of")) {
          case "clients" -> clients(count);
          case "rules" -> rules(count);
          default -> waiters(count);
        };
    return List.of((double) bytes);
  }

  private static long clients(int count) {
    try (Weir weir = Peers.weir().set("rules.api.limit", "100/min").build()) {
      Limiter limiter = weir.rule("api");
      long before = Heap.liveBytes();
      HeapBenchmark.callEach(key -> limiter.tryAcquire(key).allowed(), count, true);
      return Heap.liveBytes() - before;
    }
  }

  private static long rules(int count) throws ServletException {
    long before = Heap.liveBytes();
    try (Weir weir = Peers.weir(Scenario.pathRules(count, Quota.AMPLE)).build()) {
      Filter filter = Exchange.start(new WeirFilter(weir));
      long bytes = Heap.liveBytes() - before;
      filter.destroy();
      return bytes;
    }
  }

  private static long waiters(int count) throws InterruptedException {
    Map<String, String> settings =
        Map.of(
            "max-waiting",
            Integer.toString(count),
            "rules.api.limit",
            "1/h paced",
            "rules.api.wait",
            "1min",
            "rules.api.queue",
            Integer.toString(count));
    var go = new CountDownLatch(1);
    List<Thread> threads = new ArrayList<>();
    try (Weir weir = Peers.weir(settings).build()) {
      Limiter limiter = weir.rule("api");
      Verify.verify(limiter.tryAcquire("all").allowed());
      for (int i = 0; i < count; i++) {
        threads.add(
            new Thread(
                () -> {
                  Uninterruptibles.awaitUninterruptibly(go);
                  Verify.verify(!limiter.tryAcquire("all", Duration.ofDays(100)).allowed());
                }));
      }
      threads.forEach(Thread::start);
      long before = Heap.liveBytes();
      go.countDown();
      while (limiter.waiting() < count) {
        Verify.verify(threads.stream().allMatch(Thread::isAlive), "A caller did not wait");
        Thread.sleep(10);
      }
      return Heap.liveBytes() - before;
    } finally {
      threads.forEach(Uninterruptibles::joinUninterruptibly);
    }
  }
}
