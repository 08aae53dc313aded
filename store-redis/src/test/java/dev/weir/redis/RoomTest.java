package dev.weir.redis;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.redis.testing.RedisCluster;
import dev.weir.redis.testing.RedisServer;
import dev.weir.store.Store;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a node knows of the memory that Redis has left. */
class RoomTest {
  private static final long MIB = 1 << 20;

  @AutoClose private final Nodes nodes = new Nodes();

  @Test
  void followsWhatIsFreeAndIsUnknownWithoutALimit() {
    try (RedisServer redis = RedisServer.start("maxmemory 32mb")) {
      Store store = nodes.store(redis.url());
      until("the room is known", () -> store.room() != null);
      assertThat(store.room().limit()).isEqualTo(32 * MIB);
      assertThat(store.room().free()).isBetween(28 * MIB, 32 * MIB - 1);

      redis.run(jedis -> jedis.setrange("another application's", 10 * MIB, "x"));
      until("less is free", () -> store.room().free() < 22 * MIB);

      redis.run(jedis -> jedis.configSet("maxmemory", "0"));
      until("the room is unknown", () -> store.room() == null);
    }
  }

  @Test
  void aRefusalIsNoOutageAndIsNotLogged() {
    try (RedisServer redis = RedisServer.start("maxmemory 32mb")) {
      Store store = nodes.store(redis.url());
      until("the room is known", () -> store.room() != null);

      redis.run(jedis -> jedis.aclSetUser("default", "-info"));

      until("the room is unknown", () -> store.room() == null);
      assertThat(store.isDown()).isFalse();
      assertThat(nodes.log()).isEmpty();
    }
  }

  @Test
  void aClusterHasTheRoomOfItsTightestShard() {
    try (var cluster = new RedisCluster()) {
      cluster.nodes().get(0).run(jedis -> jedis.configSet("maxmemory", "64mb"));
      cluster.nodes().get(2).run(jedis -> jedis.configSet("maxmemory", "32mb"));
      Store store = nodes.store(cluster.url());

      until("the room is known", () -> store.room() != null);

      assertThat(store.room().limit()).isEqualTo(32 * MIB);
    }
  }
}
