package dev.weir.redis.testing;

import static dev.weir.testing.Eventually.until;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.params.MigrateParams;

/** A real Cluster of three shards. */
public final class RedisCluster implements AutoCloseable {
  private static final int SHARDS = 3;
  private static final int SLOTS = Protocol.CLUSTER_HASHSLOTS;

  private final List<RedisServer> nodes = new ArrayList<>();
  private final List<Integer> busPorts = new ArrayList<>();
  private final Access access;

  public RedisCluster() {
    this(Access.OPEN);
  }

  public RedisCluster(Access access) {
    this.access = access;
    for (int shard = 0; shard < SHARDS; shard++) {
      int own = shard;
      addNode()
          .run(
              node ->
                  node.clusterAddSlots(
                      IntStream.range(0, SLOTS).filter(slot -> shardOf(slot) == own).toArray()));
    }
    nodes.forEach(RedisCluster::awaitSlots);
  }

  /** The shard that has this slot at the start. */
  public static int shardOf(int slot) {
    return slot * SHARDS / SLOTS;
  }

  private RedisServer addNode() {
    int busPort = RedisServer.freePort();
    RedisServer node =
        RedisServer.start(
            access,
            "cluster-enabled yes",
            "cluster-require-full-coverage no",
            "cluster-port " + busPort);
    try (Jedis jedis = node.connect()) {
      // With equal epochs, a later move or takeover could lose against the settling of the tie.
      jedis.clusterSetConfigEpoch(nodes.size() + 1L);
      for (int i = 0; i < nodes.size(); i++) {
        jedis.sendCommand(
            Protocol.Command.CLUSTER,
            "MEET",
            RedisServer.HOST,
            "" + nodes.get(i).port(),
            "" + busPorts.get(i));
      }
    }
    nodes.add(node);
    busPorts.add(busPort);
    return node;
  }

  private static void awaitSlots(RedisServer node) {
    try (Jedis jedis = node.connect()) {
      until(
          "the Cluster is up",
          () ->
              jedis.clusterInfo().contains("cluster_state:ok")
                  && jedis.clusterInfo().contains("cluster_slots_ok:" + SLOTS));
    }
  }

  /** Starts a replica, and waits until it has the primary's data. */
  public RedisServer addReplica(RedisServer primary) {
    RedisServer replica = addNode();
    String id = primary.ask(Jedis::clusterMyId);
    until("it is a replica", () -> "OK".equals(replica.ask(jedis -> jedis.clusterReplicate(id))));
    replica.awaitSync();
    awaitSlots(replica);
    return replica;
  }

  /** Begins to move a slot, and returns what finishes the move. */
  public Runnable beginMove(int slot, RedisServer from, RedisServer to) {
    String target = to.ask(Jedis::clusterMyId);
    to.run(jedis -> jedis.clusterSetSlotImporting(slot, from.ask(Jedis::clusterMyId)));
    from.run(jedis -> jedis.clusterSetSlotMigrating(slot, target));
    return () -> {
      var login = new MigrateParams();
      if (access.isSecured()) {
        login.auth(Access.ADMIN_PASSWORD);
      }
      try (Jedis source = from.connect()) {
        for (String key : source.clusterGetKeysInSlot(slot, 1000)) {
          source.migrate(RedisServer.HOST, to.port(), 0, 30_000, login, key);
        }
        to.run(jedis -> jedis.clusterSetSlotNode(slot, target));
        source.clusterSetSlotNode(slot, target);
      }
    };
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
