package dev.weir.shared;

import dev.weir.spi.ThrottledLog;
import dev.weir.store.RemoteStore.AsyncShelves;
import dev.weir.store.Shelves;
import dev.weir.store.Shelves.Shelf;
import dev.weir.store.StoreException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls a shared store's shelves and waits no longer than the deadline. It sends nothing during an
 * outage, but its own failures begin none: a shelf can fail, for a missing right or a large value,
 * while the counters work.
 */
final class TimeLimitedShelves {
  private final AsyncShelves remote;
  private final Predicate<String> isDownFor;

  /** By shelf, so that a busy one does not hide another's fault. */
  private final Map<String, ThrottledLog> failures = new ConcurrentHashMap<>();

  private volatile boolean isClosed;

  /** {@code isDownFor} says whether a client's server is in an outage. */
  TimeLimitedShelves(AsyncShelves remote, Predicate<String> isDownFor) {
    this.remote = remote;
    this.isDownFor = isDownFor;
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
        send(shelf, deadline.get(), () -> remote.remove(shelf, key));
      }
    };
  }

  private <T extends @Nullable Object> T send(
      Shelf shelf, StoreDeadline deadline, Supplier<Future<? extends T>> call) {
    if (isDown(shelf)) {
      throw new StoreException("the store is down");
    }
    if (deadline.isExpired()) {
      throw new StoreException("store-timeout is used up");
    }
    try {
      return deadline.awaitOrCancel(call.get());
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      StoreException cause = StoreDeadline.explain(e);
      if (!isDown(shelf)) {
        report(shelf, cause);
      }
      throw cause;
    }
  }

  private boolean isDown(Shelf shelf) {
    return isClosed || isDownFor.test(remote.routingKey(shelf));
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
