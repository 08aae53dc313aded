package dev.weir.benchmarks.cache;

import static dev.weir.benchmarks.harness.Column.figure;
import static dev.weir.benchmarks.harness.Column.words;

import com.google.common.base.Verify;
import dev.weir.Weir;
import dev.weir.benchmarks.filter.Exchange;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Heap;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.benchmarks.limiter.Peers;
import dev.weir.redis.testing.RedisServer;
import dev.weir.servlet.WeirFilter;
import java.util.List;

/** What the caches retain of a flood of distinct URLs, each with an answer of 1 kB. */
public final class UrlsSuite implements Suite {
  private static final int URLS = 1_000_000;
  private static final int MEGABYTES = 16;

  @Override
  public String name() {
    return "urls";
  }

  @Override
  public String caption() {
    return "Megabytes retained after a million distinct URLs through the filter.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("step", "cache", "shared-cache"));
  }

  @Override
  public List<String> contestants() {
    return List.of("weir");
  }

  @Override
  public List<Table> tables() {
    return List.of(
        new Table(
            "urls",
            words("Step", row -> "`" + row.cell().get("step") + "`"),
            figure("`cache-size`", "%.0f", row -> MEGABYTES),
            figure("Heap", "%.1f", row -> row.own(0)),
            figure("Of the bound", "%.0f%%", row -> 100 * row.own(0) / MEGABYTES),
            figure("Redis", "%.1f", row -> row.own(1)),
            figure("Of its bound", "%.0f%%", row -> 100 * row.own(1) / MEGABYTES)));
  }

  @Override
  public int defaultRounds() {
    return 1;
  }

  @Override
  public List<String> flags() {
    return Heap.FLAGS;
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options) throws Exception {
    // No limit, so that Redis holds only responses, and a request need not wait for it.
    Weir.Builder rules =
        Peers.weir()
            .set("cache-size", MEGABYTES + "MB")
            .set("rules.api.match", "/*")
            .set("rules.api.concurrency", "10")
            .set("rules.api.fallback", cell.get("step"));
    try (RedisServer redis = RedisServer.start("maxmemory 1gb");
        Weir weir = Peers.onRedis(rules, redis.address()).build()) {
      var exchange = new Exchange(Exchange.start(new WeirFilter(weir)));
      exchange.answerWith(1000);
      visit(exchange, 0, 1);
      long heap = Heap.liveBytes();
      long inRedis = usedMemory(redis);
      visit(exchange, 1, URLS);
      Thread.sleep(1000); // for the writes that are on their way to Redis
      List<Double> megabytes =
          List.of((Heap.liveBytes() - heap) / 1e6, (usedMemory(redis) - inRedis) / 1e6);
      Verify.verify(megabytes.get(0) > 1, "The cache has kept next to nothing");
      return megabytes;
    }
  }

  private static void visit(Exchange exchange, int from, int to) {
    for (int url = from; url < to; url++) {
      exchange.askFor("/api/orders/" + url);
      Verify.verify(exchange.send("10.0.0.1"), "A request was refused");
    }
  }

  private static long usedMemory(RedisServer redis) {
    String info = redis.ask(jedis -> jedis.info("memory"));
    return Long.parseLong(info.replaceFirst("(?s).*\\bused_memory:(\\d+).*", "$1"));
  }
}
