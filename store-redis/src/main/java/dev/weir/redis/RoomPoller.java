package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.store.RemoteStore;
import dev.weir.store.Store.Room;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * Asks each server once a second how much memory it has left, from the first time that anyone wants
 * to know. Nothing depends on an answer, so a failure is neither logged nor an outage.
 */
final class RoomPoller {
  private static final long POLL_MILLIS = 1000;
  private static final long FIRST_ANSWER_MILLIS = 3000;

  /** A server that will not say is asked about once a minute, in case the right is granted. */
  private static final int POLLS_AFTER_A_REFUSAL = 60;

  private static final int MOST_TAGS = 4096;

  private final String prefix;
  private final Topology topology;
  private final Function<HostAndPort, ScriptRunner> runners;
  private final Map<HostAndPort, Server> servers = new ConcurrentHashMap<>();
  private final Thread thread = RemoteStore.newThread("redis-room", this::run);
  private final CountDownLatch firstAnswer = new CountDownLatch(1);
  private volatile boolean isStarted;
  private volatile @Nullable Room tightest;
  private volatile boolean isUnlimited;
  private boolean isClosed;

  RoomPoller(String prefix, Topology topology, Function<HostAndPort, ScriptRunner> runners) {
    this.prefix = prefix;
    this.topology = topology;
    this.runners = runners;
  }

  /** The room of the server that has the least free. */
  @Nullable Room room() {
    if (!isStarted) {
      start();
    }
    return tightest;
  }

  /** Whether each server has said that it has no {@code maxmemory}. */
  boolean isUnlimited() {
    return isUnlimited;
  }

  /** A refusal counts as an answer. */
  void awaitAnswer() {
    start();
    try {
      var unused = firstAnswer.await(FIRST_ANSWER_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void start() {
    if (!isStarted && !isClosed) {
      thread.start();
    }
    isStarted = true;
  }

  private void run() {
    try {
      while (true) {
        poll();
        Thread.sleep(POLL_MILLIS);
      }
    } catch (InterruptedException e) {
      // Closed.
    } finally {
      servers.values().forEach(server -> server.runner.close());
    }
  }

  private void poll() {
    Map<HostAndPort, String> tags = tags();
    for (HostAndPort address : Set.copyOf(servers.keySet())) {
      if (!tags.containsKey(address)) {
        Objects.requireNonNull(servers.remove(address)).runner.close();
      }
    }
    tags.forEach(
        (address, tag) ->
            servers.computeIfAbsent(address, a -> new Server(runners.apply(a))).ask(tag));
    List<Server> heard = servers.values().stream().filter(server -> server.isHeard).toList();
    if (heard.isEmpty()) {
      return; // After a failover, what the old server said stands until the new one answers.
    }
    tightest =
        heard.stream()
            .map(server -> server.room)
            .filter(Objects::nonNull)
            .min(Comparator.comparingLong(Room::free))
            .orElse(null);
    isUnlimited = heard.stream().allMatch(server -> server.isUnlimited);
    firstAnswer.countDown();
  }

  /** For each server, a hash tag that leads to it. */
  private Map<HostAndPort, String> tags() {
    Map<HostAndPort, String> tags = new HashMap<>();
    for (int i = 0; i < MOST_TAGS && tags.size() < topology.servers().size(); i++) {
      String tag = "room:" + i;
      HostAndPort owner = topology.owner(topology.slot(tag));
      if (owner != null) {
        tags.putIfAbsent(owner, tag);
      }
    }
    return tags;
  }

  private final class Server {
    final ScriptRunner runner;
    @Nullable Room room;
    boolean isUnlimited;
    boolean isHeard;
    private int pollsToSkip;

    Server(ScriptRunner runner) {
      this.runner = runner;
    }

    void ask(String tag) {
      if (Thread.currentThread().isInterrupted() || pollsToSkip-- > 0) {
        return;
      }
      pollsToSkip = 0;
      byte[] key = (prefix + "{" + tag + "}").getBytes(UTF_8);
      try {
        var run = new ScriptRunner.Run(List.of(key), List.of(), false);
        Object answer = runner.send(List.of(run)).get().get(0);
        isHeard = true;
        if (answer instanceof List<?> reply) {
          long limit = reply.isEmpty() ? 0 : (Long) reply.get(0);
          room = limit > 0 ? new Room(limit, Math.max(0, limit - (Long) reply.get(1))) : null;
          isUnlimited = limit == 0 && !reply.isEmpty();
          pollsToSkip = reply.isEmpty() ? POLLS_AFTER_A_REFUSAL : 0;
        }
      } catch (RuntimeException e) {
        // What it last said stands.
      }
    }
  }

  void close() {
    synchronized (this) {
      isClosed = true;
    }
    thread.interrupt();
    servers.values().forEach(server -> server.runner.close());
    RemoteStore.stopThread(thread);
  }
}
