package dev.weir.shared;

import dev.weir.spi.ThrottledLog;
import dev.weir.spi.internal.Daemons;
import dev.weir.store.StoreException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Knows which of a store's servers are down.
 *
 * <p>A server is down when a call fails and no other has been answered since that one was sent.
 * Requests then stop calling it, and a background thread probes it until it answers. The store's
 * outage lasts while any server is down. Times are those of {@link System#nanoTime}.
 */
final class OutageMonitor {
  private static final long PROBE_MILLIS = 250;

  /** A store that fails each request and passes each probe has an outage for every request. */
  private static final int MOST_LOGGED_IN_A_MINUTE = 6;

  private static final long MINUTE = Duration.ofMinutes(1).toNanos();

  /** Several probes long, so that it does not lapse while a full server is down. */
  private static final long FULL_NANOS = Duration.ofSeconds(2).toNanos();

  /** A failed call that began no outage. */
  private record Miss(long at, StoreException cause) {}

  private static final class Server {
    volatile long lastAnswer;
    volatile long upSince;
    volatile @Nullable Miss miss;

    Server(long since) {
      lastAnswer = since;
      upSince = since;
    }
  }

  private final Predicate<String> probe;
  private final long openedAt = System.nanoTime();
  private final Map<Object, Server> servers = new ConcurrentHashMap<>();

  /** For each server, a client that it failed for. Probes use that, and so follow a failover. */
  private final Map<Object, String> down = new ConcurrentHashMap<>();

  private final Set<String> loggedCauses = ConcurrentHashMap.newKeySet();
  private final ThrottledLog missed = new ThrottledLog();
  private final ThrottledLog listenerFailed = new ThrottledLog();

  /** Keeps the log's lines in order. Not a monitor, since a request's thread logs under it. */
  private final ReentrantLock lock = new ReentrantLock();

  private @Nullable Thread prober;
  private boolean isInOutage;
  private boolean isClosed;

  /** The cause of this outage, until that has been logged. */
  private @Nullable StoreException unlogged;

  private long outages;
  private long minuteBegan = openedAt;
  private int loggedInMinute;
  private volatile @Nullable Consumer<Boolean> listener;
  private volatile long fullUntil = openedAt;

  /** {@code probe} says whether the store takes a charge for a client, and in time. */
  OutageMonitor(Predicate<String> probe) {
    this.probe = probe;
  }

  boolean isDown(Object server) {
    return !down.isEmpty() && down.containsKey(server);
  }

  boolean isAnyDown() {
    return !down.isEmpty();
  }

  /** Whether a server has just said that it is out of memory. */
  boolean isFull() {
    return fullUntil - System.nanoTime() > 0;
  }

  /** For any failure, whether or not it counts towards an outage. */
  void noteIfFull(StoreException cause) {
    if (cause.isOfMemory()) {
      fullUntil = System.nanoTime() + FULL_NANOS;
    }
  }

  /** Sets who hears of outages. The prober calls it, so it holds up no request. */
  void setListener(Consumer<Boolean> listener) {
    this.listener = listener;
  }

  void answered(Object server, long sentAt) {
    Server state = state(server);
    state.lastAnswer = System.nanoTime();
    Miss miss = state.miss;
    // Only a call sent after the miss shows that this was not the first sign of an outage.
    if (miss != null && sentAt - miss.at > 0) {
      state.miss = null;
      missed.sampled(
          count ->
              "Weir's store is up but has missed calls ("
                  + count
                  + " times so far), which on-store-failure decided: "
                  + miss.cause.getMessage()
                  + ".");
    }
  }

  /** A call failed. If others got answers since it was sent, that is no outage. */
  void failed(Object server, String client, long sentAt, StoreException cause) {
    noteIfFull(cause);
    Server state = state(server);
    if (isDown(server) || sentAt - state.upSince < 0) {
      return; // It belongs to an outage that is known.
    }
    if (state.lastAnswer - sentAt <= 0) {
      beginOutage(server, client, cause);
    } else if (state.miss == null) {
      state.miss = new Miss(System.nanoTime(), cause);
    }
  }

  private Server state(Object server) {
    Server state = servers.get(server);
    return state != null ? state : servers.computeIfAbsent(server, s -> new Server(openedAt));
  }

  /** A probe has failed. That is logged only if it shows a fault that an operator must fix. */
  void probeFailed(StoreException cause) {
    noteIfFull(cause);
    if (cause.isOfSetup() && loggedCauses.add(String.valueOf(cause.getMessage()))) {
      ThrottledLog.LOG.log(
          Level.WARNING, "Weir's store is still down: " + cause.getMessage() + ".");
    }
  }

  private void beginOutage(Object server, String client, StoreException cause) {
    lock.lock();
    try {
      down.putIfAbsent(server, client);
      if (!isInOutage && !isClosed) {
        isInOutage = true;
        loggedCauses.add(String.valueOf(cause.getMessage()));
        outages++;
        unlogged = cause;
        logOutageIfDue();
        if (prober == null) {
          prober = Daemons.create("probe", this::probeWhileNeeded);
          prober.start();
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /** An outage that is one too many for this minute is logged in the next, if it lasts. */
  private void logOutageIfDue() {
    long now = System.nanoTime();
    if (now - minuteBegan >= MINUTE) {
      minuteBegan = now;
      loggedInMinute = 0;
    }
    if (unlogged != null && loggedInMinute < MOST_LOGGED_IN_A_MINUTE) {
      loggedInMinute++;
      ThrottledLog.LOG.log(
          Level.WARNING,
          "Weir's store is down: "
              + unlogged.getMessage()
              + ". Until it is back, on-store-failure decides."
              + (outages > 1 ? " This is outage " + outages + "." : ""));
      unlogged = null;
    }
  }

  private void probeWhileNeeded() {
    try {
      do {
        probeUntilAllAreUp();
      } while (!endProbing());
    } catch (InterruptedException e) {
      // Closed.
    }
  }

  private void probeUntilAllAreUp() throws InterruptedException {
    long began = System.nanoTime();
    Consumer<Boolean> notified = null;
    do {
      if (notified == null) { // An outage at the start begins before anyone listens.
        notified = listener;
        announce(notified, true);
      }
      Thread.sleep(PROBE_MILLIS);
      down.forEach(this::probeServer);
    } while (!endOutageIfAllUp(began));
    announce(notified, false);
  }

  private void announce(@Nullable Consumer<Boolean> to, boolean isDown) {
    try {
      if (to != null) {
        to.accept(isDown);
      }
    } catch (RuntimeException | Error e) { // or the outage would never end
      listenerFailed.once(
          () -> "A listener to Weir's store threw " + ThrottledLog.describe(e) + ".");
    }
  }

  private void probeServer(Object server, String client) {
    if (probe.test(client)) {
      Server state = state(server);
      state.upSince = System.nanoTime();
      state.miss = null;
      down.remove(server);
    }
  }

  private boolean endOutageIfAllUp(long began) {
    lock.lock();
    try {
      logOutageIfDue();
      if (!down.isEmpty()) {
        return false;
      }
      isInOutage = false;
      if (unlogged == null) {
        loggedCauses.clear();
      }
      long seconds = Duration.ofNanos(System.nanoTime() - began).toSeconds();
      if (unlogged == null) {
        ThrottledLog.LOG.log(Level.INFO, "Weir's store is back after " + seconds + " s.");
      }
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** False if another outage began while the listener heard of the last one's end. */
  private boolean endProbing() {
    lock.lock();
    try {
      if (!isInOutage) {
        prober = null;
      }
      return !isInOutage;
    } finally {
      lock.unlock();
    }
  }

  /** A probe that is under way ends only with the store, so that is closed before the wait. */
  void close(Runnable closeStore) {
    Thread running;
    lock.lock();
    try {
      isClosed = true;
      running = prober;
    } finally {
      lock.unlock();
    }
    closeStore.run();
    if (running != null) {
      Daemons.stop(running);
    }
  }
}
