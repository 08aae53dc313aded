package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.store.RemoteStore;
import dev.weir.store.StoreException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;

/** A thread that keeps asking the sentinels, or a Cluster's nodes, which server has which slot. */
final class TopologyPoller {
  private static final long POLL_MILLIS = 1000;
  private static final long SOONEST_MILLIS = 100;
  private static final long START_MILLIS = 2000;

  private final RedisUrl url;
  private final ServerConnector connector;
  private final Topology topology;
  private final Thread thread = RemoteStore.newThread("redis-topology", this::run);
  private final CountDownLatch firstPoll = new CountDownLatch(1);
  private final Semaphore refreshRequests = new Semaphore(0);
  private volatile @Nullable ServerConnection current;
  private volatile boolean isClosed;

  TopologyPoller(RedisUrl url, ServerConnector connector, Topology topology) {
    this.url = url;
    this.connector = connector;
    this.topology = topology;
  }

  /** Waits a while for the first answer. */
  void start() {
    thread.start();
    try {
      var unused =
          firstPoll.await(Math.max(START_MILLIS, connector.timeoutMillis()), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Polls again soon, and asks another node. */
  void refreshSoon() {
    if (refreshRequests.availablePermits() == 0) {
      refreshRequests.release();
    }
  }

  private void run() {
    ServerConnection connection = connect(url.hosts().get(0));
    try {
      for (int turn = 0, failures = 0; !isClosed; ) {
        current = connection;
        failures = poll(connection) ? 0 : failures + 1;
        var known = new LinkedHashSet<>(url.hosts());
        known.addAll(topology.isCluster() ? topology.servers() : Set.of());
        boolean triesAnother = failures > 0;
        if (failures % known.size() == 0) { // It has worked, or all have been tried.
          firstPoll.countDown();
          Thread.sleep(SOONEST_MILLIS);
          triesAnother |=
              refreshRequests.tryAcquire(POLL_MILLIS - SOONEST_MILLIS, TimeUnit.MILLISECONDS);
        }
        if (triesAnother) {
          connection.close();
          turn = (turn + 1) % known.size();
          connection = connect(new ArrayList<>(known).get(turn));
        }
      }
    } catch (InterruptedException e) {
      // Closed.
    } finally {
      connection.close();
    }
  }

  private ServerConnection connect(HostAndPort address) {
    return topology.isCluster() ? connector.server(address) : connector.sentinel(address);
  }

  private boolean poll(ServerConnection connection) {
    try {
      if (topology.use(
          topology.isCluster() ? askCluster(connection) : askSentinel(connection, url.primary()))) {
        refreshRequests
            .drainPermits(); // The change is found, and another node may not know it yet.
      }
      return true;
    } catch (RuntimeException e) {
      topology.failed(RedisErrors.explain(e, topology.isCluster() ? "Redis" : "Sentinel"));
      return false;
    }
  }

  private static HostAndPort[] askSentinel(ServerConnection connection, String primary) {
    var command =
        new CommandArguments(Protocol.Command.SENTINEL).add("get-master-addr-by-name").add(primary);
    if (!(connection.use(jedis -> jedis.executeCommand(command)) instanceof List<?> address)) {
      throw StoreException.ofSetup("Sentinel knows no primary by the name in the URL");
    }
    return new HostAndPort[] {
      new HostAndPort(text(address.get(0)), Integer.parseInt(text(address.get(1))))
    };
  }

  private static HostAndPort[] askCluster(ServerConnection connection) {
    var command = new CommandArguments(Protocol.Command.CLUSTER).add("SLOTS");
    var found = new HostAndPort[Protocol.CLUSTER_HASHSLOTS];
    List<?> ranges = connection.use(jedis -> (List<?>) jedis.executeCommand(command));
    if (ranges.isEmpty()) {
      throw new StoreException("the Cluster has no slots assigned");
    }
    for (Object element : ranges) {
      List<?> range = (List<?>) element;
      List<?> primary = (List<?>) range.get(2);
      // No host means the one that was asked.
      String host =
          primary.get(0) instanceof byte[] name && name.length > 0
              ? text(name)
              : connection.address().getHost();
      var owner = new HostAndPort(host, number(primary.get(1)));
      Arrays.fill(found, number(range.get(0)), number(range.get(1)) + 1, owner);
    }
    return found;
  }

  private static String text(Object reply) {
    return new String((byte[]) reply, UTF_8);
  }

  private static int number(Object reply) {
    return ((Long) reply).intValue();
  }

  void close() {
    isClosed = true;
    ServerConnection connection = current;
    if (connection != null) {
      connection.close();
    }
    RemoteStore.stopThread(thread);
  }
}
