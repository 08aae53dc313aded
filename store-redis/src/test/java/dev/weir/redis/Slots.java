package dev.weir.redis;

import dev.weir.rate.Keys;
import dev.weir.redis.testing.RedisCluster;
import java.util.stream.Stream;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Where a Cluster keeps a client. */
final class Slots {
  private Slots() {}

  static int of(String client) {
    return JedisClusterCRC16.getSlot(Keys.hash(client));
  }

  /** A client whose name begins like this, and whose slot this shard has at the start. */
  static String clientOn(int shard, String name) {
    return Stream.iterate(name, client -> client + "+")
        .filter(client -> RedisCluster.shardOf(of(client)) == shard)
        .findFirst()
        .orElseThrow();
  }
}
