package dev.weir.redis;

import static dev.weir.redis.Nodes.admitted;
import static dev.weir.redis.Nodes.used;
import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.redis.testing.RedisCluster;
import dev.weir.redis.testing.RedisServer;
import dev.weir.redis.testing.Relay;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.store.Shelves;
import dev.weir.store.Shelves.Shelf;
import dev.weir.testing.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.args.ClusterFailoverOption;
import redis.clients.jedis.util.JedisClusterCRC16;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest {
  @AutoClose private static final RedisCluster CLUSTER = new RedisCluster();
  private static final List<RedisServer> SHARDS = CLUSTER.nodes();

  @AutoClose private final Nodes nodes = new Nodes();

  @Test
  void aShelfFollowsItsSlot() {
    var shelf = new Shelf("pages", 9, 9999);
    int slot = JedisClusterCRC16.getSlot("shelf:pages");
    RedisServer home = SHARDS.get(RedisCluster.shardOf(slot));
    RedisServer away = SHARDS.get((RedisCluster.shardOf(slot) + 1) % SHARDS.size());
    Shelves shelves = nodes.store(CLUSTER.url()).shelves();
    shelves.put(shelf, "before", new byte[1], null);

    Runnable finish = CLUSTER.beginMove(slot, home, away);
    shelves.put(shelf, "during", new byte[1], null);
    finish.run();
    shelves.put(shelf, "after", new byte[1], null);
    CLUSTER.beginMove(slot, away, home).run();

    assertThat(shelves.all(shelf)).containsOnlyKeys("before", "during", "after");
    try (var client = RedisClusterClient.create(new HostAndPort(RedisServer.HOST, home.port()))) {
      Shelves own =
          nodes.store(new RedisStoreProvider(client), "", Duration.ofSeconds(20)).shelves();
      assertThat(own.all(shelf)).hasSize(3);
    }
  }

  @Test
  void clientsSpreadOverTheShardsThatOneAddressLeadsTo() {
    Limiter api = nodes.start("redis-cluster://" + SHARDS.get(1).address(), "5/h");
    IntStream.range(0, 90).forEach(client -> api.tryAcquire("client" + client));

    for (RedisServer shard : SHARDS) {
      assertThat(shard.<Integer>ask(jedis -> jedis.keys("weir:" + nodes.namespace + "*").size()))
          .isGreaterThan(15);
    }
    assertThat(nodes.log()).isEmpty();
  }

  @Test
  void aClientsLimitAndAGlobalOneBothHoldAndRefusalsSpendNeither() {
    Weir weir =
        nodes.build(
            Weir.builder().store(CLUSTER.url()),
            "rules.each.match: /*",
            "rules.each.by: user",
            "rules.each.limit: 5/h",
            "rules.all.match: /*",
            "rules.all.by: global",
            "rules.all.limit: 32/h");
    RequestHandler handler = weir.handler(FrontEnd.named("front"));
    var passed = new AtomicIntegerArray(10);

    Threads.together(
        10,
        user -> {
          for (int i = 0; i < 12; i++) {
            boolean passes =
                handler
                        .begin(
                            get("/").with("User", "user" + user),
                            Phase.AFTER_SIGN_IN,
                            Endpoint.PLAIN)
                        .reply()
                    == null;
            passed.addAndGet(user, passes ? 1 : 0);
          }
        });

    assertThat(IntStream.range(0, 10).map(passed::get).sum()).isEqualTo(32);
    for (int user = 0; user < 10; user++) {
      assertThat(used(weir.rule("each"), "user" + user))
          .isEqualTo(passed.get(user))
          .isLessThanOrEqualTo(5);
    }
    assertThat(nodes.log()).isEmpty();
  }

  @Test
  void theApplicationsOwnClientSharesTheCountsAndStaysOpen() {
    try (var client =
        RedisClusterClient.create(new HostAndPort(RedisServer.HOST, SHARDS.get(0).port()))) {
      SHARDS.forEach(shard -> shard.run(Jedis::scriptFlush));
      Limiter own = nodes.start(Weir.builder().store(new RedisStoreProvider(client)), "5/h, 9/d");
      Limiter other = nodes.start(CLUSTER.url(), "5/h, 9/d");

      Threads.together(
          30,
          caller -> {
            assertThat(admitted(own, "client" + caller, 3)).isEqualTo(3);
            assertThat(admitted(other, "client" + caller, 3)).isEqualTo(2);
          });

      assertThat(nodes.log()).isEmpty();
      nodes.close();
      assertThat(client.exists("anything")).isFalse();
    }
  }

  @Test
  void theApplicationsOwnClientDoesNotSendAgainWhatMayHaveRun() throws IOException {
    HostAndPort shard = HostAndPort.from(SHARDS.get(0).address());
    try (var relay = new Relay(SHARDS.get(0));
        var client =
            RedisClusterClient.builder()
                .nodes(Set.of(shard))
                .clientConfig(
                    DefaultJedisClientConfig.builder()
                        .hostAndPortMapper(
                            node -> node.equals(shard) ? HostAndPort.from(relay.address()) : node)
                        .build())
                .build()) {
      Limiter own = nodes.start(Weir.builder().store(new RedisStoreProvider(client)), "5/h");
      String ann = Slots.clientOn(0, "ann");
      own.tryAcquire(ann);
      relay.loseReplyTo(":api:");

      own.tryAcquire(ann);

      assertThat(used(nodes.start(CLUSTER.url(), "5/h"), ann)).isEqualTo(2);
      nodes.close();
    }
  }

  @Test
  void theApplicationsOwnClientStillFollowsAMovingSlot() {
    try (var client = RedisClusterClient.create(HostAndPort.from(SHARDS.get(0).address()))) {
      Limiter own = nodes.start(Weir.builder().store(new RedisStoreProvider(client)), "5/h");
      String bob = Slots.clientOn(0, "bob");

      Runnable finish = CLUSTER.beginMove(Slots.of(bob), SHARDS.get(0), SHARDS.get(1));
      assertThat(admitted(own, bob, 2)).isEqualTo(2);
      finish.run();

      assertThat(admitted(own, bob, 5)).isEqualTo(3);
      assertThat(nodes.log()).isEmpty();
      nodes.close();
    }
  }

  @Test
  void aUrlForOneServerIsNamed() {
    Limiter api = nodes.start(SHARDS.get(0).url(), "5/h");
    IntStream.range(0, 20).forEach(client -> api.tryAcquire("client" + client));

    assertThat(nodes.log().get(0)).contains("needs redis-cluster://");
  }

  @Test
  void underLoadASlotMovesAndEveryCallCountsOnce() {
    Limiter api = nodes.start(CLUSTER.url(), Load.LIMIT + ", 2000000/d");
    String moving = Slots.clientOn(0, "moving");

    try (var load = new Load(api, call -> call % 2 == 0 ? moving : "client" + call % 20)) {
      Runnable finish = CLUSTER.beginMove(Slots.of(moving), SHARDS.get(0), SHARDS.get(1));
      load.goOn();
      finish.run();

      load.stop().forEach((key, calls) -> assertThat(used(api, key)).as(key).isEqualTo(calls));
    }
    assertThat(nodes.log()).isEmpty();
  }

  @Test
  void inAMovingSlotANewKeyGoesAheadAndSeveralWaitForTheEnd() {
    Limiter one = nodes.start(CLUSTER.url(), "5/h");
    Limiter two = nodes.start(CLUSTER.url(), "5/h, 9/d");
    String newcomer = Slots.clientOn(1, "newcomer");
    Runnable finish = CLUSTER.beginMove(Slots.of(newcomer), SHARDS.get(1), SHARDS.get(0));

    assertThat(admitted(one, newcomer, 2)).isEqualTo(2);
    var waiting = CompletableFuture.supplyAsync(() -> admitted(two, newcomer, 5));
    long asked = SHARDS.get(0).calls("asking");
    until("it has tried often", () -> SHARDS.get(0).calls("asking") > asked + 300);
    finish.run();

    assertThat(waiting.join()).isEqualTo(3);
    assertThat(nodes.log()).isEmpty();
  }

  /** Last, since the shard's first primary stays down. */
  @Test
  @Order(Integer.MAX_VALUE)
  void underLoadAShardFailsOverAndTheOthersStayExact() {
    RedisServer replica = CLUSTER.addReplica(SHARDS.get(2));
    Limiter api = nodes.start("redis-cluster://" + SHARDS.get(2).address(), Load.LIMIT);
    String lost = Slots.clientOn(2, "lost");
    api.tryAcquire(lost, 7);
    until(
        "it is replicated",
        () -> !replica.ask(jedis -> jedis.keys("weir:" + nodes.namespace + "*:api:*")).isEmpty());
    List<String> spared = List.of(Slots.clientOn(0, "spared"), Slots.clientOn(1, "spared"));

    try (var client = RedisClusterClient.create(HostAndPort.from(SHARDS.get(0).address()))) {
      Limiter own = nodes.start(Weir.builder().store(new RedisStoreProvider(client)), Load.LIMIT);
      assertThat(used(own, lost)).isEqualTo(7);
      try (var anywhere = new Load(api);
          var elsewhere = new Load(api, call -> spared.get(call % 2))) {
        SHARDS.get(2).kill();
        nodes.awaitLog("is down");
        elsewhere.goOn();
        replica.run(jedis -> jedis.clusterFailover(ClusterFailoverOption.TAKEOVER));
        nodes.awaitLog("is back after");

        elsewhere.stop().forEach((key, calls) -> assertThat(used(api, key)).isEqualTo(calls));
        anywhere.assertNoneChargedTwice();
      }
      nodes.assertOneOutage();
      assertThat(used(api, lost)).isEqualTo(7);
      until("the application's own client has found the replica", () -> used(own, lost) == 7);
      nodes.close();
    }
  }
}
