package dev.weir.store;

import dev.weir.spi.internal.Daemons;
import dev.weir.store.Shelves.Shelf;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A shared store that answers without holding the caller's thread, and may have several servers.
 * Any other shared store is called on a pool of threads, so that callers can stop waiting for it.
 */
public interface RemoteStore extends Store {

  /** What is done with some charges. */
  enum Action {
    /** As {@link Store#charge}. */
    TAKE,
    /** The same, but nothing is taken even if all fit. */
    READ,
    /** As {@link Store#refund}. */
    REFUND
  }

  /** {@link Shelves} that do not hold the caller's thread. A cancelled call need not be sent. */
  interface AsyncShelves {
    Future<byte @Nullable []> get(Shelf shelf, String key);

    Future<Map<String, byte[]>> all(Shelf shelf);

    Future<?> put(Shelf shelf, String key, byte[] value, @Nullable Duration life);

    Future<?> remove(Shelf shelf, String key);

    default Future<?> addUsers(Shelf shelf, String key, List<String> clients) {
      return CompletableFuture.completedFuture(key);
    }

    /** What {@link RemoteStore#server} takes, in place of a client, to find the shelf's server. */
    default String routingKey(Shelf shelf) {
      return shelf.name();
    }
  }

  /**
   * Makes a thread for a store's own work, not yet started. It keeps neither the process alive nor
   * anything of the request during which it is made.
   */
  static Thread newThread(String name, Runnable work) {
    return Daemons.create(name, work);
  }

  /** Interrupts a thread and waits a while for its end, so that an undeploy leaves none behind. */
  static void stopThread(Thread thread) {
    Daemons.stop(thread);
  }

  /**
   * Starts an action on charges of one {@link #slot}, and does it at most once. The result says
   * whether they all fit; an action whose result was cancelled need not be sent.
   */
  CompletableFuture<Boolean> send(Action action, Charge... charges);

  /** Charges can be taken in one step if this is the same for their clients. */
  default int slot(String client) {
    return 0;
  }

  /** The most charges in one {@link #send}. More are taken in turn, as those of several slots. */
  default int mostCharges() {
    return Integer.MAX_VALUE;
  }

  /**
   * Any object that identifies the server that has this client now. Each server has its own
   * outages.
   */
  default Object server(String client) {
    return this;
  }

  /** What the store offers in place of {@link #shelves}, if anything. */
  default @Nullable AsyncShelves asyncShelves() {
    return null;
  }

  @Override
  default boolean charge(Charge... charges) {
    return send(Action.TAKE, charges).join();
  }

  @Override
  default void refund(Charge... receipts) {
    send(Action.REFUND, receipts).join();
  }
}
