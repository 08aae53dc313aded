package dev.weir.redis;

import dev.weir.store.StoreException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Which server has which slot. With Sentinel or a Cluster, a {@link TopologyPoller} keeps it up to
 * date.
 */
final class Topology {
  private final AtomicReferenceArray<@Nullable HostAndPort> owners;
  private volatile Set<HostAndPort> servers = Set.of();
  private volatile StoreException failure =
      new StoreException("no sentinel or Cluster node has answered yet");
  private @Nullable TopologyPoller poller;

  private Topology(int slots) {
    owners = new AtomicReferenceArray<>(slots);
  }

  /** These servers for good, which take the slots in turn. */
  static Topology of(HostAndPort... servers) {
    var topology = new Topology(servers.length);
    topology.use(servers);
    return topology;
  }

  static Topology of(RedisUrl url, ServerConnector connector) {
    if (url.kind() == RedisUrl.Kind.SINGLE) {
      return of(url.hosts().get(0));
    }
    var topology =
        new Topology(url.kind() == RedisUrl.Kind.CLUSTER ? Protocol.CLUSTER_HASHSLOTS : 1);
    topology.poller = new TopologyPoller(url, connector, topology);
    topology.poller.start();
    return topology;
  }

  /** The slot of the keys with this hash tag. */
  int slot(String tag) {
    return isCluster() ? JedisClusterCRC16.getSlot(tag) : 0;
  }

  @Nullable HostAndPort owner(int slot) {
    return owners.get(slot % owners.length());
  }

  boolean isCluster() {
    return owners.length() > 1;
  }

  /** Why a slot has no owner. */
  StoreException failure() {
    return failure;
  }

  void moved(int slot, HostAndPort owner) {
    owners.set(slot % owners.length(), owner);
  }

  /** A server has failed, so what is known may be out of date. */
  void refreshSoon() {
    if (poller != null) {
      poller.refreshSoon();
    }
  }

  Set<HostAndPort> servers() {
    return servers;
  }

  void failed(StoreException cause) {
    failure = cause;
  }

  /** Takes each slot's owner, and says whether these are other servers than before. */
  boolean use(HostAndPort[] found) {
    for (int slot = 0; slot < found.length; slot++) {
      owners.lazySet(slot, found[slot]);
    }
    Set<HostAndPort> before = servers;
    servers = Set.copyOf(Arrays.stream(found).filter(Objects::nonNull).toList());
    failure = new StoreException("no node of the Cluster serves a slot");
    return !servers.equals(before);
  }

  void close() {
    if (poller != null) {
      poller.close();
    }
  }
}
