package dev.weir.redis;

import static dev.weir.redis.Nodes.admitted;
import static dev.weir.redis.Nodes.used;
import static dev.weir.testing.Eventually.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.redis.testing.RedisServer;
import dev.weir.testing.Threads;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;

/** Nodes on one healthy Redis, and on its own clock. */
class SharingTest {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  @AutoClose private final Nodes nodes = new Nodes();

  @AfterEach
  void nothingWasLogged() {
    assertThat(nodes.log()).isEmpty();
  }

  @Test
  void aNodeWithANarrowBurstKeepsAWideOnesUsageInAValueThatEarlierVersionsRead() {
    Limiter wide = nodes.start(REDIS.url(), "1/h burst 200");
    Limiter narrow = nodes.start(REDIS.url(), "1/h burst 20");
    assertThat(wide.tryAcquire("ann", 200).allowed()).isTrue();
    narrow.client("ann").giveBack(5);
    assertThat(admitted(narrow, "ann", 2)).isEqualTo(2);

    byte[] key = nodes.key("ann", "1h-burst").getBytes(UTF_8);
    ByteBuffer value = ByteBuffer.wrap(REDIS.<byte[]>ask(jedis -> jedis.get(key)));
    assertThat(value.capacity()).isEqualTo(41);
    assertThat(value.getDouble(1)).as("used").isEqualTo(197);
    assertThat(value.getDouble(33)).as("reserved").isPositive();
    assertThat(1 + value.getDouble(33)).isEqualTo(1);
    assertThat(REDIS.<Long>ask(jedis -> jedis.ttl(key))).isGreaterThan(196 * 3600);
    assertThat(admitted(wide, "ann", 10)).isEqualTo(3);
  }

  @Test
  void aUsageIsReadAsItIsNow() {
    Limiter wide = nodes.start(REDIS.url(), "9/h");
    Limiter narrow = nodes.start(REDIS.url(), "1/h");
    for (int used = 1; used <= 9; used++) {
      wide.tryAcquire("ann");
      assertThat(narrow.client("ann").usage().get(0).used()).isEqualTo(used);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"500/h", "500/12month", "1/h burst 500"})
  void threeNodesAdmitExactlyTheLimit(String limit) {
    List<Limiter> apis =
        IntStream.range(0, 3).mapToObj(i -> nodes.start(REDIS.url(), limit)).toList();
    var total = new AtomicLong();

    Threads.together(24, thread -> total.addAndGet(admitted(apis.get(thread % 3), "ann", 50)));

    assertThat(total).hasValue(500);
  }

  @Test
  void namespacesAndSecretsKeepCountsApart() {
    assertThat(admitted(nodes.start(REDIS.url(), "3/h"), "ann", 5)).isEqualTo(3);
    assertThat(admitted(nodes.start(REDIS.url(), "3/h", "secret: one"), "ann", 5)).isEqualTo(3);
    assertThat(admitted(nodes.start(REDIS.url(), "3/h", "secret: one"), "ann", 5)).isZero();
    try (Weir other =
        Weir.builder()
            .store(REDIS.url())
            .namespace("other")
            .secret("one")
            .storeTimeout(ofMinutes(1))
            .set("rules.api.limit", "3/h")
            .build()) {
      assertThat(other.rule("api").tryAcquire("ann").allowed()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"4/h", "4/12month", "1/h burst 4"})
  void theNodesOwnClocksDoNotMatter(String limit) {
    var ahead = new FakeClock(Instant.now().plusSeconds(1));
    var behind = new FakeClock(Instant.now().minus(ofHours(1)));
    Limiter first = nodes.start(Weir.builder().store(REDIS.url()).clock(ahead), limit);
    Limiter second = nodes.start(Weir.builder().store(REDIS.url()).clock(behind), limit);

    assertThat(admitted(first, "ann", 3)).isEqualTo(3);
    ahead.advance(Duration.ofDays(800));

    assertThat(admitted(second, "ann", 3) + admitted(first, "ann", 3)).isEqualTo(1);
    assertThat(second.tryAcquire("ann").retryAfter())
        .isCloseTo(first.tryAcquire("ann").retryAfter(), ofMinutes(1));
  }

  @ParameterizedTest
  @CsvSource({"10/h, 100/h", "10/12month, 100/12month", "1/h burst 10, 2/h burst 100"})
  void nodesWhoseCountsDifferShareOneUsage(String before, String after) {
    Limiter old = nodes.start(REDIS.url(), before);
    Limiter next = nodes.start(REDIS.url(), after);

    assertThat(admitted(old, "ann", 6)).isEqualTo(6);
    assertThat(admitted(next, "ann", 3)).isEqualTo(3);
    assertThat(admitted(old, "ann", 6)).isEqualTo(1);
    assertThat(admitted(next, "ann", 200)).isEqualTo(90);
  }

  @Test
  void aLoweredBucketLeavesAWaitOfMinutes() {
    nodes.start(REDIS.url(), "1000/h burst 1000").tryAcquire("ann", 1000);

    assertThat(nodes.start(REDIS.url(), "10/h burst 10").tryAcquire("ann").retryAfter())
        .isBetween(ofMinutes(5), ofMinutes(6));
  }

  @ParameterizedTest
  @CsvSource({
    "5/h,             1h,         PT59M, PT1H1S",
    "5000/h,          1h,         PT59M, PT1H1M1S",
    "5/h burst 2,     1h-burst,   PT59M, PT1H1S",
    "5/h burst 50,    1h-burst,   PT9H59M, PT10H1S",
    "3/h paced,       1h-paced,   PT59M, PT1H1S"
  })
  void aKeyNamesItsLimitAndLivesAsLongAsItMatters(
      String limit, String shape, Duration least, Duration most) {
    nodes.start(REDIS.url(), limit).tryAcquire("ann@example.org");

    assertThat(key()).matches("weir:" + nodes.namespace + ":v1:\\{[\\w-]{22}}:api:" + shape);
    assertThat(life()).isBetween(least, most);
  }

  @ParameterizedTest
  @ValueSource(strings = {"5/week fixed", "5/month"})
  void aFixedWindowsKeyEndsWithIt(String limit) {
    Duration reset = nodes.start(REDIS.url(), limit).tryAcquire("ann").resetAfter();

    assertThat(life()).isCloseTo(reset, ofMinutes(1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"1/ms", "1/ms fixed", "3/s burst 1", "1000000/ms burst 1", "1000000/s paced"})
  void theShortestLivedKeysAreWrittenAndExpire(String limit) {
    Limiter api = nodes.start(REDIS.url(), limit);
    long writes = REDIS.calls("set");

    IntStream.range(0, 50).forEach(client -> api.tryAcquire("client" + client));

    assertThat(REDIS.calls("set") - writes).isEqualTo(50);
    until("they have expired", () -> keys().isEmpty());
  }

  @ParameterizedTest
  @CsvSource({
    "60/h, 1h, 969",
    "1000000000/100ms, 100ms, 1001",
    "1000000000/month, 1month, 25",
    "1000000/h burst 1000000000, 1h-burst, 41"
  })
  void aValueIsSmallWhateverTheLimit(String limit, String shape, long mostBytes) {
    Limiter api = nodes.start(REDIS.url(), limit);
    long largest = 0;
    try (Jedis jedis = REDIS.connect()) {
      for (int i = 0; i < 1500; i++) {
        api.tryAcquire("ann");
        largest = Math.max(largest, jedis.strlen(nodes.key("ann", shape)));
      }
    }

    assertThat(largest).isBetween(25L, mostBytes);
  }

  @Test
  void aFlushedScriptIsSentAgain() {
    Limiter api = nodes.start(REDIS.url(), Load.LIMIT);
    try (var load = new Load(api, call -> "ann")) {
      for (int i = 0; i < 3; i++) {
        REDIS.run(Jedis::scriptFlush);
        load.goOn();
      }

      assertThat(load.stop().get("ann")).isEqualTo(used(api, "ann"));
    }
  }

  @Test
  void callsThatArriveDuringARoundTripShareTheNext() {
    Limiter api = nodes.start(REDIS.url(), "50/h, 90/d");
    long reads = REDIS.calls("mget");
    long writes = REDIS.calls("set");

    List<Boolean> allowed = Crowd.inOneCall(REDIS, 100, caller -> api.tryAcquire("ann").allowed());

    assertThat(allowed).filteredOn(passed -> passed).hasSize(50);
    assertThat(REDIS.calls("mget") - reads).isLessThanOrEqualTo(3);
    assertThat(REDIS.calls("set") - writes).isLessThanOrEqualTo(6);
  }

  @Test
  void anExhaustedClientsFloodHardlyReachesRedis() {
    Limiter api = nodes.start(REDIS.url(), "1/h");
    api.tryAcquire("ann");
    long reads = REDIS.calls("mget");

    Threads.together(4, thread -> assertThat(admitted(api, "ann", 50_000)).isZero());

    assertThat(REDIS.calls("mget") - reads).isLessThan(200);
  }

  @Test
  void aRememberedRefusalEndsSoonAfterAnOperatorDeletesTheKey() {
    Limiter api = nodes.start(REDIS.url(), "1/h");
    assertThat(admitted(api, "ann", 2)).isEqualTo(1);

    REDIS.run(jedis -> jedis.del(key()));

    until("ann is admitted", () -> api.tryAcquire("ann").allowed());
  }

  @Test
  void theApplicationsOwnClientSharesTheCountsAndStaysOpen() {
    try (var client = RedisClient.create(RedisServer.HOST, REDIS.port())) {
      client.scriptFlush();
      Limiter own = nodes.start(Weir.builder().store(new RedisStoreProvider(client)), "5/h");

      assertThat(admitted(own, "ann", 3)).isEqualTo(3);
      assertThat(admitted(nodes.start(REDIS.url(), "5/h"), "ann", 3)).isEqualTo(2);

      nodes.close();
      assertThat(client.ping()).isEqualTo("PONG");
    }
  }

  private Set<String> keys() {
    return REDIS.ask(jedis -> jedis.keys("weir:" + nodes.namespace + ":*:api:*"));
  }

  private String key() {
    Set<String> keys = keys();
    assertThat(keys).hasSize(1);
    return keys.iterator().next();
  }

  private Duration life() {
    return Duration.ofMillis(REDIS.ask(jedis -> jedis.pttl(key())));
  }
}
