package dev.weir.redis;

import static dev.weir.testing.Eventually.until;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.redis.testing.RedisServer;
import dev.weir.redis.testing.Relay;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Shelves;
import dev.weir.store.Shelves.Shelf;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.testing.Threads;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;

/** What the shelves' contract leaves to Redis: keys, expiry, memory and faults. */
class ShelvesTest {
  private static final Shelf SHELF = new Shelf("pages", 3, 1 << 20);
  private static final byte[] VALUE = {1, 2, 3};
  private static final String STEM = "weir:shop:v1:{shelf:pages}:";
  private static final List<String> KEYS = List.of(STEM + "values", STEM + "order", STEM + "ends");

  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final Jedis jedis = redis.connect();
  @AutoClose private final Nodes nodes = new Nodes("shop");
  private final Store store = nodes.store(redis.url());
  private final Shelves shelves = store.shelves();

  @Test
  void theKeysLiveAsLongAsTheLastValue() {
    shelves.put(SHELF, "a", VALUE, ofHours(1));
    shelves.put(SHELF, "b", VALUE, ofMinutes(1));
    assertThat(jedis.keys("*shelf*")).containsExactlyInAnyOrderElementsOf(KEYS);
    assertThat(KEYS).allMatch(key -> jedis.ttl(key) > 3000 && jedis.ttl(key) <= 3600);

    shelves.put(SHELF, "c", VALUE, null);
    assertThat(KEYS).allMatch(key -> jedis.ttl(key) == -1);

    shelves.remove(SHELF, "c");
    assertThat(KEYS).allMatch(key -> jedis.ttl(key) > 3000);

    shelves.remove(SHELF, "a");
    shelves.remove(SHELF, "b");
    assertThat(jedis.keys("*shelf*")).isEmpty();
  }

  /** The sizes lie just above those that Redis's allocator hands out. */
  @ParameterizedTest
  @ValueSource(ints = {0, 50, 1025, 16_385})
  void redisSpendsNoMoreThanTheShelfsBytes(int size) {
    var shelf = new Shelf("pages", 10_000, 400_000);

    Threads.together(
        8,
        caller -> {
          for (int i = 0; i < 200; i++) {
            shelves.put(
                shelf, "twenty-two-letters-" + caller + "/" + i, new byte[size], ofHours(1));
          }
        });

    assertThat(KEYS.stream().mapToLong(key -> jedis.memoryUsage(key, 0)).sum())
        .isBetween(shelf.mostBytes() / 4, shelf.mostBytes());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "call('set', values, 'foreign')",
        "call('set', order, 'foreign')",
        "call('del', ends) call('rpush', ends, 'foreign')",
        "call('del', values)",
        "call('del', order)",
        "call('del', order, ends)",
        "call('hset', values, 'foreign', 'x')",
        "call('hdel', values, 'a')",
        "call('zadd', ends, 1, 'foreign')",
        "call('hset', values, total, 'many')",
        "call('hset', values, total, 'nan')",
        "call('hset', values, total, '-5')"
      })
  void aShelfWhosePartsDisagreeIsAMissAndHeals(String damage) {
    damage(damage);

    assertThat(shelves.get(SHELF, "a")).isNull();
    assertThat(shelves.all(SHELF)).isEmpty();
    assertHeals();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "call('hset', values, 'a', 'foreign')",
        "call('hset', values, 'a', string.sub(call('hget', values, 'a'), 1, -2))"
      })
  void aDamagedValueAloneIsAMiss(String damage) {
    damage(damage);

    assertThat(shelves.get(SHELF, "a")).isNull();
    assertThat(shelves.all(SHELF)).containsOnlyKeys("b");
    assertHeals();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "call('hset', values, total, '999999999')",
        "call('hset', values, total, '2')",
        "call('hset', values, weight, 'heavy')",
        "call('hset', values, weight, 'nan')",
        "call('hset', values, weight, '-1e9')",
        "call('zrem', order, 'a') call('zadd', order, 0, 'foreign')",
        "call('zrem', ends, 'a') call('zadd', ends, 0, 'foreign')",
        "call('zadd', order, 'inf', 'a')",
        "call('zadd', ends, '-inf', 'a')"
      })
  void bookkeepingThatOnlyLooksSoundHeals(String damage) {
    damage(damage);

    assertHeals();
  }

  private void putFor(Shelf shelf, String key, int bytes, String... users) {
    shelves.put(shelf, key, new byte[bytes], ofHours(1));
    shelves.addUsers(shelf, key, List.of(users));
  }

  @Test
  void theShelfsBytesCoverItsUsersAndAllEndsWithTheLastValue() {
    var shelf = new Shelf("pages", 10_000, 300_000);
    for (int i = 0; i < 400; i++) {
      int value = i;
      String[] users = IntStream.range(0, 12).mapToObj(u -> u + "/" + value).toArray(String[]::new);
      putFor(shelf, "twenty-two-letters-" + i, 8, users);
    }

    assertThat(jedis.keys("*shelf*")).hasSize(6).allMatch(key -> jedis.ttl(key) > 3000);
    assertThat(jedis.keys("*shelf*").stream().mapToLong(key -> jedis.memoryUsage(key, 0)).sum())
        .isBetween(shelf.mostBytes() / 4, shelf.mostBytes());

    shelves.all(shelf).keySet().forEach(key -> shelves.remove(shelf, key));
    assertThat(jedis.keys("*shelf*")).isEmpty();
  }

  /** The last is what a node does that knows nothing of users. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "call('set', users, 'foreign')",
        "call('del', held)",
        "call('del', holders)",
        "call('hset', users, 'old', 'foreign')",
        "call('zadd', holders, 9e9, 'foreign') call('hset', users, 'foreign', 'x')",
        "call('del', values, order, ends)"
      })
  void oneClientsSmallValuesLeaveAnothersAlsoAfterDamage(String damage) {
    var shelf = new Shelf("pages", 20, 1 << 20);
    putFor(shelf, "old", 1, "greedy");
    jedis.eval(
        "local call = redis.call local values, order, ends, users, held, holders = unpack(KEYS) "
            + damage,
        Stream.of("values", "order", "ends", "users", "held", "holders").map(STEM::concat).toList(),
        List.of());
    for (int i = 0; i < 60; i++) {
      putFor(shelf, "junk" + i, 1, "greedy");
    }

    putFor(shelf, "page", 1, "ann");
    for (int i = 0; i < 60; i++) {
      putFor(shelf, "more junk" + i, 1, "greedy");
    }

    assertThat(shelves.all(shelf)).containsKeys("page", "more junk59").hasSize(20);
  }

  @Test
  void aShelfShrinksInPartsAndTakesNothingNewMeanwhile() {
    var large = new Shelf("pages", 10_000, 8 << 20);
    Threads.together(
        8,
        caller ->
            IntStream.range(0, 140)
                .forEach(i -> shelves.put(large, caller + "/" + i, VALUE, ofHours(1))));

    shelves.put(SHELF, "new", VALUE, ofHours(1));
    assertThat(shelves.all(SHELF)).hasSize(120).doesNotContainKey("new");

    shelves.remove(SHELF, "");
    assertThat(shelves.all(SHELF)).hasSize(3);
  }

  private void damage(String lua) {
    shelves.put(SHELF, "a", VALUE, ofHours(1));
    shelves.put(SHELF, "b", VALUE, ofHours(1));
    String names =
        """
        local call, total, weight = redis.call, '\\254total', '\\255a'
        local values, order, ends = unpack(KEYS)
        """;
    jedis.eval(names + lua, KEYS, List.of());
  }

  private void assertHeals() {
    for (int i = 0; i < 9; i++) {
      shelves.put(SHELF, "k" + i, VALUE, ofHours(1));
      assertThat(shelves.get(SHELF, "k" + i)).isEqualTo(VALUE);
    }
    assertThat(shelves.all(SHELF)).containsOnlyKeys("k6", "k7", "k8");
    assertThat(KEYS).allMatch(key -> jedis.ttl(key) > 3000);
    assertThat(nodes.shelfLog()).isEmpty();
  }

  @Test
  void aFullRedisRefusesOnlyPutsAndThatIsNoOutage() {
    Stream.of("a", "b", "c").forEach(key -> shelves.put(SHELF, key, VALUE, null));
    jedis.configSet("maxmemory", "1");

    assertThatThrownBy(() -> shelves.put(SHELF, "d", VALUE, null))
        .isInstanceOf(StoreException.class);
    shelves.remove(SHELF, "b");

    assertThat(shelves.all(SHELF)).containsOnlyKeys("a", "c");
    assertThat(store.isDown()).isFalse();
    assertThat(nodes.shelfLog()).singleElement().asString().contains("pages", "out of memory");
  }

  @Test
  void aShelfThatHangsHoldsUpNeitherCountersNorOtherShelves() throws IOException {
    try (var relay = new Relay(redis)) {
      Store relayed = nodes.store("redis://" + relay.address());
      relay.holdReplyTo("{shelf:pages}");
      var hanging = CompletableFuture.runAsync(() -> relayed.shelves().get(SHELF, "a"));
      until("its reply is held", relay::isHolding);

      var counter = new Counter("api", Limit.of(1, ofHours(1)), ZoneOffset.UTC);
      assertThat(relayed.charge(new Charge(counter, "ann", 1))).isTrue();
      assertThat(relayed.shelves().all(new Shelf("other", 1, 1))).isEmpty();
      assertThat(hanging).isNotDone();

      nodes.close();

      assertThatThrownBy(hanging::join).hasCauseInstanceOf(StoreException.class);
      until("only the test's connection is left", () -> redis.clients() == 1);
    }
  }

  @Test
  void theApplicationsOwnClientSharesTheShelves() {
    try (var client = RedisClient.create(RedisServer.HOST, redis.port())) {
      Shelves own = nodes.store(new RedisStoreProvider(client), "", ofSeconds(20)).shelves();

      own.put(SHELF, "a", VALUE, null);
      shelves.put(SHELF, "b", VALUE, null);
      own.remove(SHELF, "b");

      assertThat(own.get(SHELF, "a")).isEqualTo(VALUE);
      assertThat(own.get(SHELF, "b")).isNull();
      assertThat(own.all(SHELF)).containsOnlyKeys("a");
      assertThat(shelves.all(SHELF)).containsOnlyKeys("a");
    }
  }
}
