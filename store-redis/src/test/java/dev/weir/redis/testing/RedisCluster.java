package dev.weir.redis.testing;

import static dev.weir.testing.Eventually.until;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** A real Cluster of three shards. */
public final class RedisCluster implements AutoCloseable {
  private static final int SHARDS = 3;
  private static final int SLOTS = 16_384;

  private final List<RedisServer> nodes = new ArrayList<>();
  private final int firstBusPort = RedisServer.freePort();
  private final String[] settings;

  /** Starts it, with these lines of redis.conf on each node. The default user must stay open. */
  public RedisCluster(String... settings) {
    this.settings = settings.clone();
    for (int shard = 0; shard < SHARDS; shard++) {
      try (Jedis node = addNode().connect()) {
        node.clusterAddSlots(
            IntStream.range(shard * SLOTS / SHARDS, (shard + 1) * SLOTS / SHARDS).toArray());
      }
    }
    for (RedisServer node : nodes) {
      try (Jedis jedis = node.connect()) {
        until(
            "the Cluster is up",
            () ->
                jedis.clusterInfo().contains("cluster_state:ok")
                    && jedis.clusterInfo().contains("cluster_slots_ok:" + SLOTS));
      }
    }
  }

  /** Starts one more node, which has no slots. */
  public RedisServer addNode() {
    List<String> lines =
        new ArrayList<>(List.of("cluster-enabled yes", "cluster-require-full-coverage no"));
    lines.add("cluster-port " + (nodes.isEmpty() ? firstBusPort : RedisServer.freePort()));
    lines.addAll(List.of(settings));
    RedisServer node = RedisServer.start(lines.toArray(String[]::new));
    nodes.add(node);
    try (Jedis jedis = node.connect()) {
      jedis.sendCommand(
          Protocol.Command.CLUSTER,
          "MEET",
          RedisServer.HOST,
          "" + nodes.get(0).port(),
          "" + firstBusPort);
    }
    return node;
  }

  public List<RedisServer> nodes() {
    return List.copyOf(nodes);
  }

  public String url() {
    return nodes.stream()
        .map(RedisServer::address)
        .collect(Collectors.joining(",", "redis-cluster://", ""));
  }

  @Override
  public void close() {
    nodes.forEach(RedisServer::close);
  }
}
