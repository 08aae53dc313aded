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
  private final ServerConnector dialer;
  private final Topology topology;
  private final Thread thread = RemoteStore.newThread("redis-topology", this::keepAsking);
  private final CountDownLatch asked = new CountDownLatch(1);
  private final Semaphore doubt = new Semaphore(0);
  private volatile @Nullable ServerConnection informant;
  private volatile boolean isClosed;

  TopologyPoller(RedisUrl url, ServerConnector dialer, Topology topology) {
    this.url = url;
    this.dialer = dialer;
    this.topology = topology;
  }

  /** Waits a while for the first answer. */
  void start() {
    thread.start();
    try {
      var unused =
          asked.await(Math.max(START_MILLIS, dialer.timeoutMillis()), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Asks soon, and asks someone else. */
  void doubt() {
    if (doubt.availablePermits() == 0) {
      doubt.release();
    }
  }

  private void keepAsking() {
    ServerConnection line = dial(url.hosts().get(0));
    try {
      for (int turn = 0, failures = 0; !isClosed; ) {
        informant = line;
        failures = learn(line) ? 0 : failures + 1;
        var known = new LinkedHashSet<>(url.hosts());
        known.addAll(topology.isCluster() ? topology.servers() : Set.of());
        boolean triesAnother = failures > 0;
        if (failures % known.size() == 0) { // It has worked, or all have been tried.
          asked.countDown();
          Thread.sleep(SOONEST_MILLIS);
          triesAnother |= doubt.tryAcquire(POLL_MILLIS - SOONEST_MILLIS, TimeUnit.MILLISECONDS);
        }
        if (triesAnother) {
          line.close();
          turn = (turn + 1) % known.size();
          line = dial(new ArrayList<>(known).get(turn));
        }
      }
    } catch (InterruptedException e) {
      // Closed.
    } finally {
      line.close();
    }
  }

  private ServerConnection dial(HostAndPort address) {
    return topology.isCluster() ? dialer.server(address) : dialer.sentinel(address);
  }

  private boolean learn(ServerConnection line) {
    try {
      if (topology.use(
          topology.isCluster() ? askCluster(line) : askSentinel(line, url.primary()))) {
        doubt.drainPermits(); // It is settled, and the next one asked might not have heard yet.
      }
      return true;
    } catch (RuntimeException e) {
      topology.failed(RedisErrors.explain(e, topology.isCluster() ? "Redis" : "Sentinel"));
      return false;
    }
  }

  private static HostAndPort[] askSentinel(ServerConnection line, String primary) {
    var question =
        new CommandArguments(Protocol.Command.SENTINEL).add("get-master-addr-by-name").add(primary);
    if (!(line.use(connection -> connection.executeCommand(question)) instanceof List<?> address)) {
      throw StoreException.ofSetup("Sentinel knows no primary by the name in the URL");
    }
    return new HostAndPort[] {
      new HostAndPort(text(address.get(0)), Integer.parseInt(text(address.get(1))))
    };
  }

  private static HostAndPort[] askCluster(ServerConnection line) {
    var question = new CommandArguments(Protocol.Command.CLUSTER).add("SLOTS");
    var found = new HostAndPort[Protocol.CLUSTER_HASHSLOTS];
    List<?> ranges = line.use(connection -> (List<?>) connection.executeCommand(question));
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
              : line.address().getHost();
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
    ServerConnection line = informant;
    if (line != null) {
      line.close();
    }
    RemoteStore.stopThread(thread);
  }
}
