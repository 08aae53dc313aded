package dev.weir.shared;

import dev.weir.observe.Notice;
import dev.weir.store.StoreException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Knows which of a store's servers are down, and tries them in the background until they are up.
 */
final class Outages {
  private static final long PROBE_MILLIS = 250;

  private static final class Server {
    volatile long lastAnswer;

    Server(long lastAnswer) {
      this.lastAnswer = lastAnswer;
    }
  }

  private final Predicate<String> probe;
  private final Map<Object, Server> servers = new ConcurrentHashMap<>();

  /** For each, a client that it failed for: probes follow that client to whoever takes over. */
  private final Map<Object, String> down = new ConcurrentHashMap<>();

  private final Set<String> toldCauses = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean hasMissed = new AtomicBoolean();
  private final Notice missed = new Notice();
  private @Nullable Thread prober;
  private boolean isClosed;

  /** {@code probe} says whether the store takes a charge for a client, and in time. */
  Outages(Predicate<String> probe) {
    this.probe = probe;
  }

  boolean isDown(Object server) {
    return !down.isEmpty() && down.containsKey(server);
  }

  void answered(Object server) {
    long now = System.nanoTime();
    Server known = servers.get(server);
    if (known == null) {
      servers.put(server, new Server(now));
    } else {
      known.lastAnswer = now;
    }
    if (hasMissed.get() && hasMissed.getAndSet(false) && down.isEmpty()) {
      missed.sampled(
          count ->
              "Weir's store is up but has missed calls ("
                  + count
                  + " times so far), which on-store-failure decided. Is store-timeout too short?");
    }
  }

  /**
   * A call that was sent at {@code sentAt} failed. If others got answers since, that is no outage.
   */
  void failed(Object server, String client, long sentAt, StoreException cause) {
    Server known = servers.get(server);
    if (known != null && known.lastAnswer - sentAt > 0) {
      hasMissed.set(true);
    } else if (!isDown(server) && begin(server, client)) {
      toldCauses.add(String.valueOf(cause.getMessage()));
      Notice.LOG.log(
          Level.WARNING,
          "Weir's store is down: "
              + cause.getMessage()
              + ". Until it is back, on-store-failure decides.");
    }
  }

  /** A probe has failed. That is news only if it shows a fault that an operator must mend. */
  void stillDown(StoreException cause) {
    if (cause.isOfSetup() && toldCauses.add(String.valueOf(cause.getMessage()))) {
      Notice.LOG.log(Level.WARNING, "Weir's store is still down: " + cause.getMessage() + ".");
    }
  }

  /** Returns whether this is the first server to go down. */
  private synchronized boolean begin(Object server, String client) {
    down.putIfAbsent(server, client);
    if (prober != null || isClosed) {
      return false;
    }
    prober = Daemons.create("probe", this::probeUntilAllAreUp);
    prober.start();
    return true;
  }

  private void probeUntilAllAreUp() {
    long began = System.nanoTime();
    try {
      do {
        Thread.sleep(PROBE_MILLIS);
        down.values().removeIf(probe);
      } while (!end(began));
    } catch (InterruptedException e) {
      // Closed.
    }
  }

  private synchronized boolean end(long began) {
    if (!down.isEmpty()) {
      return false;
    }
    prober = null;
    toldCauses.clear();
    hasMissed.set(false);
    long seconds = Duration.ofNanos(System.nanoTime() - began).toSeconds();
    Notice.LOG.log(Level.INFO, "Weir's store is back after " + seconds + " s.");
    return true;
  }

  void close() {
    Thread running;
    synchronized (this) {
      isClosed = true;
      running = prober;
    }
    if (running != null) {
      Daemons.stop(running);
    }
  }
}
