package dev.weir.redis;

import static dev.weir.redis.Nodes.admitted;
import static dev.weir.redis.Nodes.used;
import static dev.weir.testing.Eventually.until;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.redis.testing.Access;
import dev.weir.redis.testing.RedisSentinel;
import dev.weir.redis.testing.RedisServer;
import dev.weir.redis.testing.Relay;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SentinelTest {
  @AutoClose private final Nodes nodes = new Nodes();
  @AutoClose private final RedisServer primary = RedisServer.start();
  @AutoClose private final RedisServer replica = primary.startReplica();
  @AutoClose private final RedisSentinel sentinel = new RedisSentinel(Access.OPEN, primary);

  private final String address = sentinel.server().address();
  private final String url = "redis-sentinel://" + address + "/main";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void underLoadThePrimaryFailsAndSoDoesTheFirstSentinel(boolean isFrozen) throws IOException {
    sentinel.awaitReplica();
    try (var first = new Relay(sentinel.server())) {
      Limiter api =
          nodes.start(
              url.replace("//", "//" + first.address() + ","), Load.LIMIT, "store-timeout: 1s");
      api.tryAcquire("ann", 7);
      until("it is replicated", () -> !replica.ask(jedis -> jedis.keys("*:api:*")).isEmpty());

      try (var load = new Load(api)) {
        first.close();
        if (isFrozen) {
          primary.freeze();
        } else {
          primary.kill();
        }
        nodes.awaitLog("is down");
        sentinel.losePatience();
        nodes.awaitLog("is back after");

        load.assertNoneChargedTwice();
        assertThat(load.slowest()).isLessThan(ofSeconds(4));
      }
      nodes.assertOneOutage();
      api.tryAcquire("ann");
      assertThat(used(nodes.start(replica.url(), Load.LIMIT), "ann")).isEqualTo(8);
    }
  }

  @Test
  void aPlannedFailoverIsFollowedThoughTheOldPrimaryStillAnswers() {
    sentinel.awaitReplica();
    Limiter api = nodes.start(url, Load.LIMIT);

    sentinel.server().run(jedis -> jedis.sentinelFailover(RedisSentinel.NAME));

    until(
        "the replica is promoted",
        () -> replica.ask(jedis -> jedis.role().get(0)).equals("master"));
    Limiter direct = nodes.start(replica.url(), Load.LIMIT);
    until(
        "the node counts there", () -> api.tryAcquire("ann").allowed() && used(direct, "ann") > 0);
  }

  @Test
  void withNoSentinelLeftTheLastPrimaryIsKept() {
    Limiter api = nodes.start(url, "3/h");
    sentinel.server().kill();
    long beats = primary.calls("time");
    until("some seconds have passed", () -> primary.calls("time") >= beats + 2);

    assertThat(admitted(api, "ann", 5)).isEqualTo(3);
    assertThat(nodes.log()).isEmpty();
  }

  @Test
  void aNodeStartsWhileTheSentinelsAreDown() {
    sentinel.server().kill();
    Limiter api = nodes.start(url, "3/h");
    assertThat(admitted(api, "ann", 5)).isEqualTo(3);

    sentinel.server().restart();

    nodes.assertOneOutage();
    assertThat(nodes.log().get(0)).contains("Sentinel refuses connections");
    assertThat(used(api, "ann")).isZero();
  }

  @Test
  void aUrlThatDoesNotFitTheServerIsNamed() {
    String other = primary.address();
    nodes.start("redis-sentinel://" + address + "/other", "3/h");
    nodes.start("redis://" + address, "3/h");
    nodes.start("redis-sentinel://" + other + "/main", "3/h");
    nodes.start("redis-cluster://" + other, "3/h");
    nodes.start("redis://" + other + "/99", "3/h");
    nodes.start("redis://:hunter2@" + other, "3/h");

    assertThat(nodes.log())
        .satisfiesExactly(
            line -> assertThat(line).contains("knows no primary by the name"),
            line -> assertThat(line).contains("not of the kind"),
            line -> assertThat(line).contains("not of the kind"),
            line -> assertThat(line).contains("not of the kind"),
            line -> assertThat(line).contains("no database of the number"),
            line -> assertThat(line).contains("has a password, but Redis has none"));
  }
}
