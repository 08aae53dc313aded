package dev.weir.redis.testing;

import static dev.weir.testing.Eventually.until;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;

/** A real sentinel, which is a quorum by itself. */
public final class RedisSentinel implements AutoCloseable {
  public static final String NAME = "main";

  private final RedisServer sentinel;

  public RedisSentinel(Access access, RedisServer primary) {
    List<String> lines = new ArrayList<>();
    lines.add("sentinel monitor %s %s %d 1".formatted(NAME, RedisServer.HOST, primary.port()));
    lines.add("sentinel failover-timeout " + NAME + " 3000");
    if (access.isSecured()) {
      lines.add("sentinel auth-pass " + NAME + " " + Access.ADMIN_PASSWORD);
    }
    sentinel = RedisServer.startSentinel(access, lines);
  }

  public RedisServer server() {
    return sentinel;
  }

  /** Waits until the sentinel could promote a replica. It looks for new ones only every 10 s. */
  public void awaitReplica() {
    try (Jedis jedis = sentinel.connect()) {
      until(
          "the sentinel knows the replica",
          () -> "ok".equals(jedis.sentinelReplicas(NAME).get(0).get("master-link-status")));
    }
  }

  /** Makes the sentinel quick to act. Any sooner, a busy machine might set it off. */
  public void losePatience() {
    try (Jedis jedis = sentinel.connect()) {
      jedis.sentinelSet(NAME, Map.of("down-after-milliseconds", "1000"));
    }
  }

  @Override
  public void close() {
    sentinel.close();
  }
}
