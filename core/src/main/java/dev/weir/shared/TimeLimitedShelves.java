package dev.weir.shared;

import dev.weir.spi.ThrottledLog;
import dev.weir.store.RemoteStore.AsyncShelves;
import dev.weir.store.Shelves;
import dev.weir.store.Shelves.Shelf;
import dev.weir.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls a shared store's shelves and waits no longer than the deadline. It sends nothing during an
 * outage, but its own failures begin none: a shelf can fail, for a missing right or a large value,
 * while the counters work. Only removals go to a server that is down for lack of memory, as they
 * may end that.
 */
final class TimeLimitedShelves {
  private final AsyncShelves remote;
  private final OutageMonitor outages;
  private final Function<String, Object> servers;

  /** By shelf, so that a busy one does not hide another's fault. */
  private final Map<String, ThrottledLog> failures = new ConcurrentHashMap<>();

  private volatile boolean isClosed;

  /** {@code servers} gives a client's server. */
  TimeLimitedShelves(AsyncShelves remote, OutageMonitor outages, Function<String, Object> servers) {
    this.remote = remote;
    this.outages = outages;
    this.servers = servers;
  }

  /** The shelves, where each call waits until the deadline that the supplier gives. */
  Shelves within(Supplier<StoreDeadline> deadline) {
    return new Shelves() {
      @Override
      public byte @Nullable [] get(Shelf shelf, String key) {
        return TimeLimitedShelves.this.<byte @Nullable []>send(
            shelf, deadline.get(), () -> remote.get(shelf, key));
      }

      @Override
      public Map<String, byte[]> all(Shelf shelf) {
        return send(shelf, deadline.get(), () -> remote.all(shelf));
      }

      @Override
      public void put(Shelf shelf, String key, byte[] value, @Nullable Duration life) {
        send(shelf, deadline.get(), () -> remote.put(shelf, key, value, life));
      }

      @Override
      public void remove(Shelf shelf, String key) {
        if (outages.isFull() && !isClosed) {
          sendAnyway(shelf, deadline.get(), () -> remote.remove(shelf, key));
        } else {
          send(shelf, deadline.get(), () -> remote.remove(shelf, key));
        }
      }

      @Override
      public void addUsers(Shelf shelf, String key, List<String> clients) {
        send(shelf, deadline.get(), () -> remote.addUsers(shelf, key, clients));
      }
    };
  }

  private <T extends @Nullable Object> T send(
      Shelf shelf, StoreDeadline deadline, Supplier<Future<? extends T>> call) {
    if (isDown(shelf)) {
      throw new StoreException("the store is down");
    }
    return this.<T>sendAnyway(shelf, deadline, call);
  }

  private <T extends @Nullable Object> T sendAnyway(
      Shelf shelf, StoreDeadline deadline, Supplier<Future<? extends T>> call) {
    if (deadline.isExpired()) {
      throw new StoreException("store-timeout is used up");
    }
    try {
      return deadline.awaitOrCancel(call.get());
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      StoreException cause = StoreDeadline.explain(e);
      outages.noteIfFull(cause);
      if (!isDown(shelf)) {
        report(shelf, cause);
      }
      throw cause;
    }
  }

  private boolean isDown(Shelf shelf) {
    return isClosed || outages.isDown(servers.apply(remote.routingKey(shelf)));
  }

  private void report(Shelf shelf, StoreException cause) {
    failures
        .computeIfAbsent(shelf.name(), name -> new ThrottledLog())
        .sampled(
            count ->
                "Weir could not use its shared values \""
                    + shelf.name()
                    + "\" ("
                    + count
                    + " times so far): "
                    + cause.getMessage()
                    + ".");
  }

  void close() {
    isClosed = true;
  }
}
