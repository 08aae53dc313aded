package dev.weir.redis;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.Requests.costing;
import static dev.weir.testing.Requests.passing;
import static dev.weir.testing.Requests.refused;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.redis.testing.RedisServer;
import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;
import dev.weir.testing.Logs;
import dev.weir.testing.Requests;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** How much of a small Redis the cache takes, and whose pages stay there. */
class CacheRoomTest {
  private static final long MIB = 1 << 20;
  private static final String GREEDY = "203.0.113.66";
  private static final String PAGES = "weir:shop:v1:{shelf:cache}:order";
  private static final Page PAGE = Page.ok("x".repeat(100_000), "Cache-Control: public");

  @AutoClose private final RedisServer redis = RedisServer.start("maxmemory 32mb");
  @AutoClose private final Jedis jedis = redis.connect();
  @AutoClose private final Logs logs = new Logs();
  private final List<Site> nodes = new ArrayList<>();

  @AfterEach
  void close() {
    nodes.forEach(node -> node.weir.close());
  }

  private Site node() {
    return node(new RedisStoreProvider());
  }

  private Site node(StoreProvider provider) {
    String[] settings =
        Requests.settings(
            "namespace: shop", "store-timeout: 20s", "fallback: shared-cache", "cache-size: 64MiB");
    nodes.add(new Site(provider, Weir.builder().store(redis.url()), settings));
    return nodes.get(nodes.size() - 1);
  }

  private static String other(int index) {
    return "198.51.100." + (1 + index);
  }

  private long usedMemory() {
    return Long.parseLong(jedis.info("memory").replaceFirst("(?s).*\nused_memory:(\\d+).*", "$1"));
  }

  /** Waits until all that the node has queued for this client so far is in Redis. */
  private void awaitSent(Site node, String client) {
    String mark = "/mark" + System.nanoTime();
    node.serve(passing(mark).from(client), Page.ok(mark));
    String hasMark =
        """
        local last = redis.call('zrange', KEYS[1], -30, -1)
        for _, key in ipairs(last) do
          if string.find(redis.call('hget', KEYS[2], key), ARGV[1], 1, true) then return 1 end
        end""";
    List<String> keys = List.of(PAGES, PAGES.replace("order", "values"));
    until("all is sent", () -> jedis.eval(hasMark, keys, List.of(mark)) != null);
  }

  private void flood(Site node, int urls) {
    for (int i = 0; i < urls; i++) {
      node.serve(passing("/junk?" + nodes.indexOf(node) + "-" + i).from(GREEDY), PAGE);
    }
    awaitSent(node, GREEDY);
  }

  private long foundByAFreshNode(int pages) {
    Site fresh = node();
    return IntStream.range(0, pages).filter(i -> fresh.status(refused("/page" + i)) == 200).count();
  }

  @ParameterizedTest
  @CsvSource({"noeviction, +info", "volatile-lru, +info", "noeviction, -info"})
  void oneClientOnTwoNodesTakesASmallPartAndNobodysPage(String policy, String right) {
    jedis.configSet("maxmemory-policy", policy);
    jedis.aclSetUser("weir", "on", "nopass", "~*", "+@all");
    jedis.auth("weir", "");
    jedis.aclSetUser("default", right);
    Site first = node();
    assertThat(first.status(costing(1, "GET /counted").from(other(0)))).isEqualTo(200);
    for (int i = 0; i < 20; i++) {
      first.serve(passing("/page" + i).from(other(0)), PAGE);
    }

    flood(first, 80);
    flood(node(), 80);

    assertThat(usedMemory()).isLessThan(10 * MIB);
    assertThat(foundByAFreshNode(20)).isEqualTo(20);
    assertThat(node().status(costing(1, "GET /counted").from(other(0)))).isEqualTo(429);
    assertThat(logs.lines()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatItFetchedFirstStaysOnceOthersUseIt(boolean isOnItsNode) {
    Site its = node();
    for (int i = 0; i < 30; i++) {
      its.serve(passing("/page" + i).from(GREEDY), PAGE);
    }
    awaitSent(its, GREEDY);
    Site theirs = isOnItsNode ? its : node();
    for (int i = 0; i < 30; i++) {
      assertThat(theirs.status(refused("/page" + i).from(other(i % 3)))).isEqualTo(200);
    }
    IntStream.range(0, 3).forEach(i -> awaitSent(theirs, other(i)));

    flood(its, 100);

    assertThat(foundByAFreshNode(30)).isEqualTo(30);
  }

  @Test
  void itsVariantsNeitherReplaceNorSwellTheOthers() {
    var page = Page.ok(PAGE.body(), "Cache-Control: public", "Vary: X");
    Site theirs = node();
    for (int i = 0; i < 10; i++) {
      theirs.serve(passing("/page" + i).from(other(i)), page);
    }
    IntStream.range(0, 10).forEach(i -> awaitSent(theirs, other(i)));
    Site its = node();
    its.clock.advance(ofSeconds(1));

    for (int variant = 0; variant < 11; variant++) {
      for (int i = 0; i < 10; i++) {
        its.serve(passing("/page" + i).with("X", "" + variant).from(GREEDY), page);
      }
      awaitSent(its, GREEDY);
    }

    assertThat(foundByAFreshNode(10)).isEqualTo(10);
  }

  @Test
  void itsWritesDoNotPushOutTheRecordOfAnothers() {
    jedis.configSet("maxmemory", "6mb"); // for about 200 records
    Site reader = node();
    reader.serve(passing("/page0"), Page.ok("before"));
    Site writer = node();
    writer.clock.advance(ofSeconds(1));
    writer.serve(costing(0, "POST /page0").from(other(0)), Page.ok("done"));

    for (int i = 0; i < 500; i++) {
      writer.serve(costing(0, "POST /junk" + i).from(GREEDY), Page.ok("done"));
    }
    String writes = PAGES.replace("cache", "cache-writes");
    until("500 are recorded", () -> jedis.zcount(writes, 500, Double.MAX_VALUE) > 0);
    reader.clock.advance(ofSeconds(3));

    assertThat(reader.status(refused("/page0"))).isEqualTo(429);
  }

  @Test
  void aRedisWithoutALimitHoldsAllOfCacheSize() {
    jedis.configSet("maxmemory", "0");

    flood(node(), 100);

    assertThat(jedis.zcard(PAGES)).isEqualTo(101);
  }

  @Test
  void aRedisWithoutALimitRemembersMoreWritesThanASmallOne() {
    jedis.configSet("maxmemory", "0");
    Site reader = node();
    reader.serve(passing("/page0"), Page.ok("before"));
    Site writer = node();
    writer.clock.advance(ofSeconds(1));

    for (int i = 0; i < 1500; i++) {
      writer.serve(costing(0, "POST /page" + i), Page.ok("done"));
    }
    String writes = PAGES.replace("cache", "cache-writes");
    until("all are recorded", () -> jedis.zcount(writes, 1500, Double.MAX_VALUE) > 0);
    reader.clock.advance(ofSeconds(3));

    assertThat(reader.status(refused("/page0"))).isEqualTo(429);
  }

  @Test
  void aNodeThatHasYetToLearnTheRoomDropsNothing() {
    jedis.configSet("maxmemory", "512mb");
    flood(node(), 100);

    awaitSent(node(new SlowToTellItsRoom()), other(0));

    assertThat(jedis.zcard(PAGES)).isEqualTo(102);
  }

  private static final class SlowToTellItsRoom implements StoreProvider {
    @Override
    public boolean serves(String scheme) {
      return true;
    }

    @Override
    public Store open(StoreSettings settings) {
      return RedisStore.open(
          RedisUrl.parse(settings.url()),
          settings,
          (connection, script) -> {
            if (script == Script.ROOM) {
              LockSupport.parkNanos(300_000_000);
            }
            return new PipelinedRunner(connection, script);
          });
    }
  }

  @Test
  void itShrinksByItselfAsRedisFillsAndComesBack() {
    Site node = node();
    flood(node, 60);
    long pages = jedis.zcard(PAGES);

    jedis.setrange("another application's", 20 * MIB, "x");
    until("it has shrunk", () -> jedis.zcard(PAGES) < pages * 2 / 3);

    jedis.configSet("maxmemory", "22mb");
    until("it is empty", () -> jedis.zcard(PAGES) == 0);

    jedis.del("another application's");
    until(
        "it is back",
        () -> {
          node.serve(passing("/" + System.nanoTime()), Page.ok("page"));
          return jedis.zcard(PAGES) > 0;
        });
  }

  @Test
  void whereTheRoomIsUnknownItLeavesAFullRedisToTheCounters() {
    jedis.aclSetUser("weir", "on", "nopass", "~*", "+@all");
    jedis.auth("weir", "");
    jedis.aclSetUser("default", "-info");
    Site node = node();
    flood(node, 60);

    jedis.configSet("maxmemory", "" + (usedMemory() - 2 * MIB));
    node.send(costing(1, "GET /counted"));

    until("it is empty", () -> jedis.zcard(PAGES) == 0);
    until("the counters are back", () -> logs.lines().toString().contains("is back after"));
  }
}
