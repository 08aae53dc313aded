package dev.weir.benchmarks.http;

import static dev.weir.benchmarks.harness.Column.micros;
import static dev.weir.benchmarks.harness.Column.words;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Verify;
import dev.weir.Weir;
import dev.weir.benchmarks.filter.Scenario;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Jvm;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.benchmarks.limiter.Peers;
import dev.weir.jaxrs.WeirFeature;
import dev.weir.redis.testing.RedisServer;
import dev.weir.servlet.WeirFilter;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Each feature through the filter and the provider, in memory and on Redis, on a real Tomcat. */
public final class FeaturesSuite implements Suite {
  private static final String LIMIT = "rules.api.limit";
  private static final String AMPLE = Quota.AMPLE.window();

  private enum Way {
    FILTER_MEMORY,
    FILTER_REDIS,
    JERSEY_MEMORY,
    JERSEY_REDIS
  }

  /** Each differs from a sliding window on one path in one way. */
  private enum Feature {
    WINDOW("a sliding window", Map.of()),
    BUCKET("a token bucket", Map.of(LIMIT, Quota.AMPLE.bucket())),
    FIXED("a fixed window", Map.of(LIMIT, AMPLE + " fixed")),
    RULES("1,000 rules", Scenario.pathRules(1000, Quota.AMPLE)),
    QUOTA_BAN(
        "a quota and a ban", Map.of(LIMIT, AMPLE + ", 1000000000/month", "rules.api.ban", "1h")),
    COUNT("`count`, which gives back", Map.of("rules.api.count", "401")),
    BULKHEAD(
        "a bulkhead and a breaker",
        Map.of("rules.api.concurrency", "100", "rules.api.breaker", "on")),
    LEASES("`concurrency-per-client`", Map.of("rules.api.concurrency-per-client", "100")),
    REFUSAL("a refusal", Map.of(LIMIT, Quota.SINGLE.window())),
    FILE("`file`", refusedWith("file:classpath:busy.html")),
    SHARED_CACHE("`shared-cache`", refusedWith("shared-cache"));

    final String label;

    @SuppressWarnings("ImmutableEnumChecker")
    final Map<String, String> settings;

    Feature(String label, Map<String, String> settings) {
      this.label = label;
      this.settings = settings;
    }

    static Feature of(Cell cell) {
      return Axis.constant(Feature.class, cell.get("feature"));
    }

    private static Map<String, String> refusedWith(String step) {
      return Map.of(LIMIT, Quota.SINGLE.window(), "rules.api.fallback", step);
    }

    boolean succeeds() {
      return this != REFUSAL && this != FILE;
    }
  }

  private final Wrk wrk = new Wrk();
  private final Map<String, URI> deployed = new HashMap<>();
  private @Nullable Server server;
  private @Nullable RedisServer redis;

  @Override
  public String name() {
    return "features";
  }

  @Override
  public String caption() {
    return "Microseconds for each request of one client on a saturated Tomcat, from wrk.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("feature", Axis.words(Feature.values())));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Way.values());
  }

  @Override
  public List<Table> tables() {
    return List.of(
        new Table(
            "features",
            words("With", row -> Feature.of(row.cell()).label),
            micros("Filter, memory", "filter-memory"),
            micros("Filter, Redis", "filter-redis"),
            micros("Jersey, memory", "jersey-memory"),
            micros("Jersey, Redis", "jersey-redis")));
  }

  @Override
  public int defaultRounds() {
    return 5;
  }

  @Override
  public List<String> flags() {
    return Jvm.heap("1g");
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options) throws Exception {
    String name = cell + " " + contestant;
    Feature feature = Feature.of(cell);
    URI uri = deployed.get(name);
    if (uri == null) {
      uri = deploy(name, Axis.constant(Way.class, contestant), feature);
      deployed.put(name, uri);
    }
    return List.of(wrk.nanosPerRequest(uri, feature.succeeds(), cell, options));
  }

  private URI deploy(String name, Way way, Feature feature) throws Exception {
    if (server == null) {
      server = new TomcatServer();
      redis = RedisServer.start();
    }
    Map<String, String> settings = Scenario.pathRules(1, Quota.AMPLE);
    settings.putAll(feature.settings);
    Weir.Builder rules = Peers.weir(settings);
    if (way == Way.FILTER_REDIS || way == Way.JERSEY_REDIS) {
      Peers.onRedis(rules, requireNonNull(redis).address()).namespace("n" + deployed.size());
    }
    Weir weir = rules.build();
    String api =
        way == Way.FILTER_MEMORY || way == Way.FILTER_REDIS
            ? server.deploy(name, new BodyServlet(2), Optional.of(new WeirFilter(weir)))
            : server.deploy(name, Contestant.jersey(new WeirFeature(weir)), Optional.empty());

    URI uri = URI.create(api + "/orders/7");
    Answer first = Answer.to(uri).expect(200);
    Verify.verify(first.header("X-RateLimit-Remaining").isPresent(), "No rule met %s", name);
    Thread.sleep(200); // A copy is put away after the client has its last byte.
    Verify.verify(
        Answer.to(uri).header("Weir-Fallback").isPresent()
            == settings.containsKey("rules.api.fallback"),
        "The wrong step answers %s",
        name);
    return uri;
  }

  @Override
  public void close() {
    if (redis != null) {
      redis.close();
    }
  }
}
