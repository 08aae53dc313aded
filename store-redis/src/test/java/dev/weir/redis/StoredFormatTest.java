package dev.weir.redis;

import static dev.weir.testing.FakeRequest.get;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.control.Change;
import dev.weir.control.Usage;
import dev.weir.redis.testing.RedisServer;
import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

/**
 * What version 0.1 left in Redis still opens, ten seconds later. If this fails, an upgrade loses
 * users' quotas, bans or overrides: change the code, and never the files in {@code stored-0.1}.
 */
@ParameterizedClass
@CsvSource({
  "plain, , 0006ba1697daa70000000000000000023ee72b3ca96a52c1",
  "keyed, correct-horse-battery-staple, 0006ba1697daa700000000000000000291d462ebd0ef530d"
})
class StoredFormatTest {
  private static final Instant WRITTEN = Instant.parse("2030-01-01T00:00:00Z");

  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  @Parameter(0)
  String namespace;

  @Parameter(1)
  String secret;

  @Parameter(2)
  String ticket;

  private Site site;

  @BeforeEach
  void load() throws IOException {
    try (Jedis jedis = REDIS.connect();
        var file = getClass().getResourceAsStream("stored-0.1/redis.txt")) {
      jedis.flushAll();
      new String(file.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith("#"))
          .forEach(line -> write(jedis, line.split(" ", -1)));
    }
    site = open(REDIS, namespace, secret, WRITTEN.plusSeconds(10));
  }

  private static void write(Jedis jedis, String[] words) {
    HexFormat hex = HexFormat.of();
    byte[] key = words[1].getBytes(UTF_8);
    switch (words[0]) {
      case "string" -> jedis.set(key, hex.parseHex(words[2]));
      case "hash" -> jedis.hset(key, hex.parseHex(words[2]), hex.parseHex(words[3]));
      case "zset" -> jedis.zadd(key, Double.parseDouble(words[3]), hex.parseHex(words[2]));
      default -> throw new IllegalArgumentException(words[0]);
    }
  }

  static Site open(RedisServer redis, String namespace, String secret, Instant now) {
    var provider =
        new StoreProvider() {
          @Override
          public boolean serves(String scheme) {
            return false;
          }

          @Override
          public Store open(StoreSettings settings) {
            return FakeTime.open(redis.url(), settings.namespace(), settings.time());
          }
        };
    Weir.Builder builder =
        Weir.builder()
            .config("classpath:dev/weir/redis/stored-0.1/weir.yaml")
            .namespace(namespace)
            .storeTimeout(ofSeconds(20));
    var site = new Site(provider, builder.secret(secret == null ? "none" : secret));
    site.clock.set(now);
    return site;
  }

  @AfterEach
  void close() {
    site.weir.close();
  }

  private void assertUsage(String rule, long used, Duration resetAfter) {
    assertThat(site.weir.rule(rule).client("ann").usage())
        .as(rule)
        .extracting(Usage::used, Usage::resetAfter)
        .containsExactly(tuple(used, resetAfter));
  }

  @Test
  void eachAlgorithmHasItsUsage() {
    assertUsage("sliding", 7, ofSeconds(55));
    assertUsage("coarse", 700, ofSeconds(3650));
    assertUsage("fixed", 7, ofSeconds(3590));
    assertUsage("bucket", 7, ofSeconds(410));
    assertUsage("paced", 1, ofSeconds(50));
    assertUsage("monthly", 7000, ofDays(31).minusSeconds(10));
  }

  @Test
  void aWindowsPermitsComeBackEachAtItsTime() {
    site.clock.set(WRITTEN.plusSeconds(60));

    assertUsage("sliding", 4, ofSeconds(5));
  }

  @Test
  void theQuotaGoesOnFromWhereItWas() {
    Limiter monthly = site.weir.rule("monthly");

    assertThat(monthly.tryAcquire("ann", 3001).allowed()).isFalse();
    assertThat(monthly.tryAcquire("ann", 3000).allowed()).isTrue();
  }

  @Test
  void eachKindOfClientIsKnownAgain() {
    for (FakeRequest request : visitors()) {
      assertThat(site.status(request)).as(request.path()).isEqualTo(429);
    }
    assertThat(site.status(get("/ip").from("203.0.113.8"))).isEqualTo(200);
  }

  /** Each has had its one request. */
  static List<FakeRequest> visitors() {
    return List.of(
        get("/ip").from("203.0.113.7"),
        get("/ip").from("2001:db8:1:2::7"),
        get("/key").with("X-Api-Key", "short"),
        get("/key").with("X-Api-Key", "long".repeat(30)),
        get("/key").from("203.0.113.7"),
        get("/joined?name=Ann").from("203.0.113.7"),
        get("/global"));
  }

  @Test
  void bansHold() {
    Limiter login = site.weir.rule("login");

    assertThat(login.client("bob").bannedFor()).isEqualTo(ofMinutes(15).minusSeconds(10));
    assertThat(login.client("cat").bannedFor()).isEqualTo(ofDays(7).minusSeconds(10));
    assertThat(login.tryAcquire("cat").allowed()).isFalse();
  }

  @Test
  void aStrikeCountsTowardsABan() {
    Limiter login = site.weir.rule("login");
    assertThat(login.client("dan").bannedFor()).isZero();

    login.tryAcquire("dan");

    assertThat(login.client("dan").bannedFor()).isEqualTo(ofMinutes(15));
  }

  @Test
  void anOffenceLengthensTheNextBan() {
    Limiter login = site.weir.rule("login");
    site.clock.advance(ofMinutes(20));

    login.tryAcquire("bob");
    login.tryAcquire("bob");

    assertThat(login.client("bob").bannedFor()).isEqualTo(ofDays(1));
  }

  @Test
  void aTicketKeepsItsTurnAndIsGoodOnce() {
    assertThat(showTicket().headers())
        .containsEntry("Weir-Ticket", ticket)
        .containsEntry("Retry-After", "50");

    site.clock.set(WRITTEN.plusSeconds(60));

    assertThat(showTicket().status()).isEqualTo(200);
    assertThat(showTicket().status()).isEqualTo(429);
  }

  private Site.Answer showTicket() {
    return site.send(get("/sale").from("203.0.113.7").with("Weir-Ticket", ticket));
  }

  @Test
  void aCachedResponseIsServed() {
    Site.Answer answer = site.send(get("/prices?page=2").with("Accept-Language", "de"));

    assertThat(answer.body()).isEqualTo("Kanu: 900");
    assertThat(answer.headers()).containsEntry("Age", "10").containsEntry("ETag", "\"7\"");
  }

  @Test
  void overridesApply() {
    assertThat(site.weir.control().overrides())
        .extracting(Change::key, Change::value, Change::who, Change::since, Change::until)
        .containsExactly(
            tuple("rules.tuned.limit", "500/min", "on-call", WRITTEN, WRITTEN.plus(ofHours(2))),
            tuple("rules.tuned.mode", "shadow", "Zoë", WRITTEN, null));
    assertThat(site.weir.rule("tuned").tryAcquire("ann").limit()).isEqualTo(500);
  }
}
