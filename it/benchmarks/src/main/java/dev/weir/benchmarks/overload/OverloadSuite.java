package dev.weir.benchmarks.overload;

import static dev.weir.benchmarks.harness.Column.figure;
import static dev.weir.benchmarks.harness.Column.words;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Row;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.benchmarks.http.Server;
import dev.weir.benchmarks.http.TomcatServer;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An export flooded at five times its capacity, and what that does to the endpoint beside it. */
public final class OverloadSuite implements Suite {
  private static final double CAPACITY = Shop.POOL * 1000.0 / Shop.EXPORT_MILLIS;
  private static final int HEALTHY_PER_SECOND = 150;
  private static final int PATIENCE_MICROS = 1_000_000;

  private @Nullable Server server;
  private int runs;

  @Override
  public String name() {
    return "overload";
  }

  @Override
  public String caption() {
    return "Exports answered within a second, in percent of what the pool can do (higher is"
        + " better). The flood is 800 a second on a pool of 8 at 50 ms each, and idle is 32.";
  }

  @Override
  public List<Table> tables() {
    return List.of(
        new Table(
                "overload",
                words("With", OverloadSuite::label),
                figure(
                    "Goodput",
                    "%.0f%%",
                    row -> row.contestant().equals("idle") ? Double.NaN : row.own(0)),
                figure("Export p99 (ms)", "%,.0f", row -> row.own(1) / 1000),
                figure("Healthy p99 (ms)", "%,.1f", row -> row.own(2) / 1000))
            .byContestant());
  }

  private static String label(Row row) {
    String label =
        switch (Axis.constant(Contestant.class, row.contestant())) {
          case IDLE -> "no flood";
          case UNPROTECTED -> "no limiter";
          case WEIR_FIXED -> "`concurrency: 10`";
          case WEIR_NESTED -> "the same, and both under a bulkhead of 50";
          case WEIR_AUTO -> "`concurrency: auto`";
          case GRADIENT2 -> "Gradient2";
          case VEGAS -> "Vegas";
        };
    return row.cell().get("pool").equals("halves") ? label + ", after the pool has halved" : label;
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("pool", "whole", "halves"));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Contestant.values());
  }

  @Override
  public boolean enters(String contestant, Cell cell) {
    return cell.get("pool").equals("whole") || Axis.constant(Contestant.class, contestant).adapts();
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options) throws Exception {
    int warmup = options.number("warmup", 4000);
    int time = options.number("time", 3000);
    if (server == null) {
      server = new TomcatServer();
      run(server, Contestant.WEIR_NESTED, false, warmup, time); // for the compiler
    }
    boolean halves = cell.get("pool").equals("halves");
    return run(server, Axis.constant(Contestant.class, contestant), halves, warmup, time);
  }

  private List<Double> run(
      Server server, Contestant contestant, boolean halves, int warmup, int time) throws Exception {
    var shop = new Shop();
    String api = server.deploy("run" + runs++, shop, contestant.filter());
    double load = contestant == Contestant.IDLE ? 0.2 : 5;
    var exports = new Clients(URI.create(api + Shop.EXPORT), load * CAPACITY);
    var healthy = new Clients(URI.create(api + Shop.HEALTHY), HEALTHY_PER_SECOND);
    Thread.sleep(warmup);
    if (halves) {
      shop.loseHalfThePool();
      Thread.sleep(warmup);
    }
    long from = System.nanoTime();
    Thread.sleep(time);
    long to = System.nanoTime();
    exports.stop();
    healthy.stop();
    shop.drain();

    List<Double> answered = exports.latencies(from, to);
    List<Double> beside = healthy.latencies(from, to);
    long inTime = answered.stream().filter(micros -> micros <= PATIENCE_MICROS).count();
    double peak = (halves ? CAPACITY / 2 : CAPACITY) * (to - from) / 1e9;
    return List.of(100 * inTime / peak, Clients.p99(answered), Clients.p99(beside));
  }
}
