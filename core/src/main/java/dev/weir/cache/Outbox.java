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
 * What the shared store has yet to be told, and the one thread that tells it. Removals go first.
 * They and withdrawals stay until they succeed. It holds no entry, only URLs, so one that is
 * dropped or evicted meanwhile is never sent.
 */
final class Outbox {
  private static final int MOST_REMOVALS = 10_000;

  /** Of the waiting URLs together, each with {@link #OVERHEAD}. */
  private static final int MOST_CHARACTERS = 500_000;

  private static final int OVERHEAD = 50;
  private static final long RETRY_MILLIS = 500;
  private static final long FAREWELL_MILLIS = 1000;

  /** Makes the calls, which throw a {@link StoreException} if they fail. */
  interface Carrier {
    void remove(String key, long writtenAt);

    /** Takes those of one URL. */
    void withdraw(List<WithdrawalQueue.Item> items);

    void put(String url);

    boolean isDown();
  }

  private final Carrier carrier;
  private final Map<String, Long> removals = new LinkedHashMap<>();
  private final WithdrawalQueue withdrawals = new WithdrawalQueue();
  private final Set<String> urls = new LinkedHashSet<>();
  private final ScheduledThreadPoolExecutor thread = Daemons.scheduler("cache", 1);
  private final ThrottledLog overflow = new ThrottledLog();
  private int characters;
  private boolean isAwake;
  private boolean isWithdrawalsTurn;

  Outbox(Carrier carrier) {
    this.carrier = carrier;
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  /** A URL that finds no room stays in memory alone, until its next copy. */
  synchronized void add(String url) {
    if (characters < MOST_CHARACTERS && urls.add(url)) {
      characters += OVERHEAD + url.length();
      wake(0);
    }
  }

  void remove(String key, long writtenAt) {
    synchronized (this) {
      if (removals.size() < MOST_REMOVALS || removals.containsKey(key)) {
        removals.merge(key, writtenAt, Math::max);
        wake(0);
        return;
      }
    }
    reportOverflow();
  }

  void withdraw(WithdrawalQueue.Item item) {
    if (withdrawals.add(item)) {
      wake(0);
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

  List<Withdrawal> withdrawals(String url) {
    return withdrawals.of(url).stream().map(WithdrawalQueue.Item::withdrawal).toList();
  }

  synchronized boolean isToBeRemoved(String key) {
    return removals.containsKey(key);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private synchronized void wake(long inMillis) {
    if (!isAwake && !thread.isShutdown()) {
      isAwake = true;
      thread.schedule(this::deliver, inMillis, TimeUnit.MILLISECONDS);
    }
  }

  private void deliver() {
    try {
      for (Runnable call; !Thread.currentThread().isInterrupted() && (call = next()) != null; ) {
        call.run();
      }
    } catch (RuntimeException e) { // The store has logged it.
      synchronized (this) {
        isAwake = false;
        wake(RETRY_MILLIS);
      }
    }
  }

  private synchronized @Nullable Runnable next() {
    if (!removals.isEmpty()) {
      String key = removals.keySet().iterator().next();
      long writtenAt = Objects.requireNonNull(removals.get(key));
      return () -> {
        carrier.remove(key, writtenAt);
        removed(key, writtenAt);
      };
    }
    // In turns, so that a flood of either kind leaves room for the other.
    isWithdrawalsTurn = !isWithdrawalsTurn || urls.isEmpty();
    List<WithdrawalQueue.Item> items = isWithdrawalsTurn ? withdrawals.first() : List.of();
    if (!items.isEmpty()) {
      return () -> {
        carrier.withdraw(items);
        withdrawals.remove(items);
      };
    }
    if (urls.isEmpty()) {
      isAwake = false;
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
      carrier.put(url);
    } catch (StoreException e) {
      if (carrier.isDown()) {
        add(url);
        throw e;
      }
    }
  }

  /** Gives what is waiting a moment to go, as the next deployment will look for it. */
  void close() {
    synchronized (this) {
      thread.shutdown();
    }
    try {
      thread.awaitTermination(FAREWELL_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Daemons.stop(thread);
  }
}
