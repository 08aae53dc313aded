package dev.weir.cache;

import dev.weir.spi.ThrottledLog;
import dev.weir.spi.internal.Daemons;
import dev.weir.store.StoreException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@link RemoteCache}'s pending writes, and the one background thread that makes them, so that
 * no request waits for the store.
 *
 * <p>There are three bounded queues, which take turns: removals, withdrawals, and URLs with new
 * entries or users. A URL's removal goes before anything else for it. Removals and withdrawals are
 * retried until they succeed. The third queue holds URLs and not entries, so an entry that is
 * dropped or evicted meanwhile is never sent.
 */
final class RemoteWriteQueue {
  private static final int MAX_REMOVALS = 10_000;

  /** Of the waiting URLs together, each with {@link #OVERHEAD}. */
  private static final int MAX_CHARACTERS = 500_000;

  private static final int OVERHEAD = 100;
  private static final long RETRY_MILLIS = 500;
  private static final long WATCH_MILLIS = 500;
  private static final long CLOSE_TIMEOUT_MILLIS = 1000;

  private final RemoteCache remote;
  private final FairQueue removals = new FairQueue(MAX_REMOVALS);
  private final Map<String, Long> writeTimes = new HashMap<>();
  private final WithdrawalQueue withdrawals = new WithdrawalQueue();
  private final FairQueue urls = new FairQueue(MAX_CHARACTERS);
  private final List<Supplier<@Nullable Runnable>> inTurn =
      new ArrayList<>(List.of(this::nextRemoval, this::nextWithdrawal, this::nextPut));
  private final ScheduledThreadPoolExecutor thread = Daemons.scheduler("cache", 1);
  private final ThrottledLog overflow = new ThrottledLog();
  private boolean isScheduled;
  private boolean isWatching;
  private long watchedAt = System.nanoTime();

  RemoteWriteQueue(RemoteCache remote) {
    this.remote = remote;
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  /** If the queue is full, the URL's entries stay local until its next response is cached. */
  synchronized void add(String url, String client) {
    if (urls.addOnce(client, url, OVERHEAD + url.length())) {
      schedule(0);
    }
  }

  void remove(String key, String client, long writtenAt) {
    synchronized (this) {
      if (removals.addOnce(client, key, 1)) {
        writeTimes.merge(key, writtenAt, Math::max);
        schedule(0);
        return;
      }
    }
    reportOverflow();
  }

  void withdraw(WithdrawalQueue.Queued item) {
    if (withdrawals.add(item)) {
      schedule(0);
    } else if (!item.ids().isEmpty()) {
      reportOverflow();
    }
  }

  private void reportOverflow() {
    overflow.sampled(
        count ->
            "Weir's store has fallen behind, and was not told of "
                + count
                + " writes or withdrawn pages. What it has cached for their URLs may be served until max-stale.");
  }

  List<PageWithdrawal> withdrawals(String url) {
    return withdrawals.of(url).stream().map(WithdrawalQueue.Queued::withdrawal).toList();
  }

  synchronized boolean isToBeRemoved(String key) {
    return writeTimes.containsKey(key);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private synchronized void schedule(long inMillis) {
    if (!isScheduled && !thread.isShutdown()) {
      isScheduled = true;
      thread.schedule(this::drain, inMillis, TimeUnit.MILLISECONDS);
    }
  }

  private void drain() {
    try {
      remote.awaitRoom();
      for (Runnable call; !Thread.currentThread().isInterrupted() && (call = next()) != null; ) {
        call.run();
        watchIfDue(); // A flood can keep this loop going for good.
      }
    } catch (RuntimeException e) { // The store has logged it.
      synchronized (this) {
        isScheduled = false;
        schedule(RETRY_MILLIS);
      }
    }
  }

  /** From now on, shrinks the shelves while the server is filling, even if nothing is written. */
  @SuppressWarnings("FutureReturnValueIgnored")
  synchronized void watchRoom() {
    if (!isWatching && !thread.isShutdown()) {
      isWatching = true;
      thread.scheduleWithFixedDelay(
          this::watchIfDue, WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void watchIfDue() {
    if (System.nanoTime() - watchedAt >= TimeUnit.MILLISECONDS.toNanos(WATCH_MILLIS)) {
      remote.shrinkNow();
      watchedAt = System.nanoTime();
    }
  }

  private synchronized @Nullable Runnable next() {
    for (int i = 0; i < inTurn.size(); i++) {
      Runnable call = inTurn.get(0).get();
      Collections.rotate(inTurn, -1);
      if (call != null) {
        return call;
      }
    }
    isScheduled = false;
    return null;
  }

  private @Nullable Runnable nextRemoval() {
    String key = removals.next();
    return key == null ? null : () -> sendRemoval(key);
  }

  private @Nullable Runnable nextWithdrawal() {
    List<WithdrawalQueue.Queued> items = withdrawals.next();
    if (items.isEmpty()) {
      return null;
    }
    return () -> {
      sendRemoval(remote.key(items.get(0).withdrawal().url()));
      remote.withdrawNow(items);
      withdrawals.remove(items);
    };
  }

  private @Nullable Runnable nextPut() {
    String url = urls.next();
    if (url == null) {
      return null;
    }
    return () -> {
      sendRemoval(remote.key(url));
      put(url, takeUrl(url));
    };
  }

  private synchronized Set<String> takeUrl(String url) {
    Set<String> clients = urls.clients(url);
    urls.remove(url);
    return clients;
  }

  /** Does nothing if none waits for that key. */
  private void sendRemoval(String key) {
    long writtenAt;
    Set<String> clients;
    synchronized (this) {
      Long waiting = writeTimes.get(key);
      if (waiting == null) {
        return;
      }
      writtenAt = waiting;
      clients = removals.clients(key);
    }
    remote.removeNow(key, clients, writtenAt);
    synchronized (this) {
      if (writeTimes.remove(key, writtenAt)) {
        removals.remove(key);
      }
    }
  }

  /** Outside an outage the value itself may be at fault, so it is not tried again. */
  private void put(String url, Set<String> clients) {
    try {
      remote.putNow(url);
    } catch (StoreException e) {
      if (remote.isDown()) {
        clients.forEach(client -> add(url, client));
        throw e;
      }
    }
  }

  /** Gives the pending writes a moment to finish, as the next deployment will look for them. */
  void close() {
    synchronized (this) {
      thread.shutdown();
    }
    try {
      thread.awaitTermination(CLOSE_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Daemons.stop(thread);
  }
}
