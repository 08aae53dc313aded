package dev.weir.it.soak;

import static dev.weir.testing.Eventually.until;

import dev.weir.redis.testing.Access;
import dev.weir.redis.testing.RedisSentinel;
import dev.weir.redis.testing.RedisServer;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;

/** A primary, its replica and a sentinel. The data outlasts every fault, so that a leak adds up. */
final class RedisPair implements AutoCloseable {
  private RedisServer primary = RedisServer.start();
  private RedisServer replica = primary.startReplica();
  private final RedisSentinel sentinel = new RedisSentinel(Access.OPEN, primary);

  String url() {
    return "redis-sentinel://" + sentinel.server().address() + "/" + RedisSentinel.NAME;
  }

  RedisServer primary() {
    return primary;
  }

  /** Kills the primary, which comes back with a snapshot that is a little old. */
  void crash(Runnable meanwhile) {
    primary.run(Jedis::save);
    primary.kill();
    meanwhile.run();
    primary.restart();
  }

  void freeze(Runnable meanwhile) {
    primary.freeze();
    meanwhile.run();
    primary.thaw();
  }

  void awaitReplica() {
    replica.awaitSync();
    sentinel.awaitReplica();
  }

  /** Kills the primary, and returns when the sentinel has promoted the replica. */
  void failOver() {
    RedisServer dead = primary;
    dead.kill();
    sentinel.losePatience();
    until("the replica is promoted", () -> announcedPort() == replica.port());
    sentinel
        .server()
        .run(j -> j.sentinelSet(RedisSentinel.NAME, Map.of("down-after-milliseconds", "30000")));
    primary = replica;
    replica = dead;
  }

  /** Brings back the server that {@link #failOver} killed. */
  void restoreReplica() {
    replica.restart();
    replica.run(jedis -> jedis.replicaof(RedisServer.HOST, primary.port()));
  }

  private int announcedPort() {
    return Integer.parseInt(
        sentinel.server().ask(j -> j.sentinelGetMasterAddrByName(RedisSentinel.NAME)).get(1));
  }

  /** The bytes of all keys and values. */
  long bytes() {
    try (Jedis jedis = primary.connect()) {
      return jedis.keys("*").stream()
          .map(key -> jedis.memoryUsage(key, 0))
          .mapToLong(bytes -> bytes == null ? 0 : bytes)
          .sum();
    }
  }

  List<String> keysWithoutExpiry() {
    try (Jedis jedis = primary.connect()) {
      return jedis.keys("*").stream().filter(key -> jedis.pttl(key) == -1).toList();
    }
  }

  @Override
  public void close() {
    sentinel.close();
    replica.close();
    primary.close();
  }
}
