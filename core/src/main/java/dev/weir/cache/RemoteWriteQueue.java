package dev.weir.cache;

import dev.weir.spi.ThrottledLog;
import dev.weir.spi.internal.Daemons;
import dev.weir.store.StoreException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The {@link RemoteCache}'s pending writes, and the one background thread that makes them, so that
 * no request waits for the store.
 *
 * <p>There are three bounded queues: removals, withdrawals, and URLs with new entries. Removals go
 * first. Removals and withdrawals are retried until they succeed. The third queue holds URLs and
 * not entries, so an entry that is dropped or evicted meanwhile is never sent.
 */
final class RemoteWriteQueue {
  private static final int MAX_REMOVALS = 10_000;

  /** Of the waiting URLs together, each with {@link #OVERHEAD}. */
  private static final int MAX_CHARACTERS = 500_000;

  private static final int OVERHEAD = 50;
  private static final long RETRY_MILLIS = 500;
  private static final long CLOSE_TIMEOUT_MILLIS = 1000;

  private final RemoteCache remote;
  private final Map<String, Long> removals = new LinkedHashMap<>();
  private final WithdrawalQueue withdrawals = new WithdrawalQueue();
  private final Set<String> urls = new LinkedHashSet<>();
  private final ScheduledThreadPoolExecutor thread = Daemons.scheduler("cache", 1);
  private final ThrottledLog overflow = new ThrottledLog();
  private int characters;
  private boolean isScheduled;
  private boolean isWithdrawalsTurn;

  RemoteWriteQueue(RemoteCache remote) {
    this.remote = remote;
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  /** If the queue is full, the URL's entries stay local until its next response is cached. */
  synchronized void add(String url) {
    if (characters < MAX_CHARACTERS && urls.add(url)) {
      characters += OVERHEAD + url.length();
      schedule(0);
    }
  }

  void remove(String key, long writtenAt) {
    synchronized (this) {
      if (removals.size() < MAX_REMOVALS || removals.containsKey(key)) {
        removals.merge(key, writtenAt, Math::max);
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
    return removals.containsKey(key);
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
      for (Runnable call; !Thread.currentThread().isInterrupted() && (call = next()) != null; ) {
        call.run();
      }
    } catch (RuntimeException e) { // The store has logged it.
      synchronized (this) {
        isScheduled = false;
        schedule(RETRY_MILLIS);
      }
    }
  }

  private synchronized @Nullable Runnable next() {
    if (!removals.isEmpty()) {
      String key = removals.keySet().iterator().next();
      long writtenAt = Objects.requireNonNull(removals.get(key));
      return () -> {
        remote.removeNow(key, writtenAt);
        removed(key, writtenAt);
      };
    }
    // In turns, so that a flood of either kind leaves room for the other.
    isWithdrawalsTurn = !isWithdrawalsTurn || urls.isEmpty();
    List<WithdrawalQueue.Queued> items = isWithdrawalsTurn ? withdrawals.first() : List.of();
    if (!items.isEmpty()) {
      return () -> {
        remote.withdrawNow(items);
        withdrawals.remove(items);
      };
    }
    if (urls.isEmpty()) {
      isScheduled = false;
      return null;
    }
    String url = urls.iterator().next();
    urls.remove(url);
    characters -= OVERHEAD + url.length();
    return () -> put(url);
  }

  private synchronized void removed(String key, long writtenAt) {
    removals.remove(key, writtenAt);
  }

  /** Outside an outage the value itself may be at fault, so it is not tried again. */
  private void put(String url) {
    try {
      remote.putNow(url);
    } catch (StoreException e) {
      if (remote.isDown()) {
        add(url);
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
