package dev.weir.benchmarks.filter;

import static dev.weir.benchmarks.harness.Column.figure;
import static dev.weir.benchmarks.harness.Column.words;

import dev.weir.Weir;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.benchmarks.harness.Visitor;
import dev.weir.benchmarks.limiter.Peers;
import dev.weir.redis.testing.RedisServer;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.ServletException;
import java.time.Duration;
import java.util.List;

/**
 * The calls that Redis gets for requests through the filter. One thread sends, so none is shared.
 */
public final class CallsSuite implements Suite {
  private static final String BANNED = "banned";

  @Override
  public String name() {
    return "calls";
  }

  @Override
  public String caption() {
    return "Script calls that Redis counted, a node's regular look for overrides among them.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(Scenario.axis(Scenario.PLAIN, Scenario.RATE_QUOTA_BAN, Scenario.COUNT_RETURNED));
  }

  @Override
  public List<String> contestants() {
    return List.of("admitted", BANNED);
  }

  @Override
  public List<Table> tables() {
    return List.of(
        new Table(
                "calls",
                words(
                    "Under",
                    row ->
                        row.contestant().equals(BANNED)
                            ? "the same, for a banned client's flood"
                            : Scenario.of(row).label),
                figure("Requests", "%,.0f", row -> row.own(1)),
                figure("Calls", "%,.0f", row -> row.own(0)),
                figure("For 1,000 requests", "%,.2f", row -> 1000 * row.own(0) / row.own(1)))
            .byContestant());
  }

  @Override
  public int defaultRounds() {
    return 1;
  }

  @Override
  public boolean enters(String contestant, Cell cell) {
    return !contestant.equals(BANNED)
        || Scenario.named(cell.get("scenario")) == Scenario.RATE_QUOTA_BAN;
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options)
      throws ServletException {
    Weir.Builder rules = Peers.weir(Scenario.named(cell.get("scenario")).settings());
    try (RedisServer redis = RedisServer.start();
        Weir weir = Peers.onRedis(rules, redis.address()).build()) {
      var exchange = new Exchange(Exchange.start(new WeirFilter(weir)));
      Runnable request =
          contestant.equals(BANNED) ? flood(rules, exchange) : exchange.admissions(0, 1);
      request.run(); // which loads the script
      long before = calls(redis);
      long end = System.nanoTime() + options.number("time", 2000) * 1_000_000L;
      long requests = 0;
      for (; System.nanoTime() - end < 0; requests++) {
        request.run();
      }
      return List.of((double) (calls(redis) - before), (double) requests);
    }
  }

  /** The ban is another node's, so this one has to learn of it from Redis. */
  private static Runnable flood(Weir.Builder rules, Exchange exchange) {
    String client = Visitor.address(0);
    try (Weir other = rules.build()) {
      other.rule("api").client(client).ban(Duration.ofHours(1));
    }
    return () -> {
      if (exchange.send(client) || exchange.response.getStatus() != 429) {
        throw new IllegalStateException("A banned client got " + exchange.response.getStatus());
      }
    };
  }

  private static long calls(RedisServer redis) {
    return redis.calls("evalsha") + redis.calls("eval");
  }
}
