package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.shared.Daemons;
import dev.weir.store.StoreException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Which server has which slot. With Sentinel or a Cluster, a thread keeps asking. */
final class Topology {
  private static final long POLL_MILLIS = 1000;
  private static final long SOONEST_MILLIS = 100;
  private static final long START_MILLIS = 2000;

  private final AtomicReferenceArray<@Nullable HostAndPort> owners;
  private final Semaphore doubt = new Semaphore(0);
  private volatile Set<HostAndPort> servers = Set.of();
  private volatile StoreException failure =
      new StoreException("no sentinel or Cluster node has answered yet");
  private volatile @Nullable Line informant;
  private volatile boolean isClosed;
  private @Nullable Thread watcher;

  private Topology(int slots) {
    owners = new AtomicReferenceArray<>(slots);
  }

  /** These servers for good, which take the slots in turn. */
  static Topology of(HostAndPort... servers) {
    var topology = new Topology(servers.length);
    topology.use(servers);
    return topology;
  }

  static Topology of(RedisUrl url, Dialer dialer) {
    return switch (url.kind()) {
      case SINGLE -> of(url.hosts().get(0));
      case SENTINEL ->
          new Topology(1)
              .watch(url, dialer, dialer::sentinel, line -> askSentinel(line, url.primary()));
      case CLUSTER ->
          new Topology(Protocol.CLUSTER_HASHSLOTS)
              .watch(url, dialer, dialer::server, Topology::askCluster);
    };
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

  boolean has(HostAndPort server) {
    return servers.contains(server);
  }

  /** Why a slot has no owner. */
  StoreException failure() {
    return failure;
  }

  void moved(int slot, HostAndPort owner) {
    owners.set(slot % owners.length(), owner);
  }

  /** A server has failed, so ask soon, and ask someone else. */
  void doubt() {
    if (doubt.availablePermits() == 0) {
      doubt.release();
    }
  }

  private Topology watch(
      RedisUrl url,
      Dialer dialer,
      Function<HostAndPort, Line> dial,
      Function<Line, HostAndPort[]> ask) {
    var asked = new CountDownLatch(1);
    watcher = Daemons.create("redis-topology", () -> keepAsking(url.hosts(), dial, ask, asked));
    watcher.start();
    try {
      var unused =
          asked.await(Math.max(START_MILLIS, dialer.timeoutMillis()), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return this;
  }

  private void keepAsking(
      List<HostAndPort> seeds,
      Function<HostAndPort, Line> dial,
      Function<Line, HostAndPort[]> ask,
      CountDownLatch asked) {
    Line line = dial.apply(seeds.get(0));
    try {
      for (int turn = 0, failures = 0; !isClosed; ) {
        informant = line;
        failures = learn(line, ask) ? 0 : failures + 1;
        var known = new LinkedHashSet<>(seeds);
        known.addAll(isCluster() ? servers : Set.of());
        boolean triesAnother = failures > 0;
        if (failures % known.size() == 0) { // It has worked, or all have been tried.
          asked.countDown();
          Thread.sleep(SOONEST_MILLIS);
          triesAnother |= doubt.tryAcquire(POLL_MILLIS - SOONEST_MILLIS, TimeUnit.MILLISECONDS);
        }
        if (triesAnother) {
          line.close();
          turn = (turn + 1) % known.size();
          line = dial.apply(new ArrayList<>(known).get(turn));
        }
      }
    } catch (InterruptedException e) {
      // Closed.
    } finally {
      line.close();
    }
  }

  private boolean learn(Line line, Function<Line, HostAndPort[]> ask) {
    try {
      use(ask.apply(line));
      failure = new StoreException("no node of the Cluster serves a slot");
      return true;
    } catch (RuntimeException e) {
      failure = Faults.explain(e, isCluster() ? "Redis" : "Sentinel");
      return false;
    }
  }

  private void use(HostAndPort[] found) {
    for (int slot = 0; slot < found.length; slot++) {
      owners.lazySet(slot, found[slot]);
    }
    Set<HostAndPort> before = servers;
    servers = Set.copyOf(Arrays.stream(found).filter(Objects::nonNull).toList());
    if (!servers.equals(before)) {
      doubt.drainPermits(); // It is settled, and the next one asked might not have heard yet.
    }
  }

  private static HostAndPort[] askSentinel(Line line, String primary) {
    var question =
        new CommandArguments(Protocol.Command.SENTINEL).add("get-master-addr-by-name").add(primary);
    if (!(line.use(connection -> connection.executeCommand(question)) instanceof List<?> address)) {
      throw StoreException.ofSetup("Sentinel knows no primary by the name in the URL");
    }
    return new HostAndPort[] {
      new HostAndPort(text(address.get(0)), Integer.parseInt(text(address.get(1))))
    };
  }

  private static HostAndPort[] askCluster(Line line) {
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
    Line line = informant;
    if (line != null) {
      line.close();
    }
    if (watcher != null) {
      Daemons.stop(watcher);
    }
  }
}
