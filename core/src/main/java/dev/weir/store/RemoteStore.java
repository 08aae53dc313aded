package dev.weir.store;

import java.util.concurrent.CompletableFuture;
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

  /** Stands for the server that has this client now. Each server has its own outages. */
  default Object server(String client) {
    return this;
  }

  /** Internal: what the store offers in place of {@link #shelves}, if anything. */
  default @Nullable RemoteShelves remoteShelves() {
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
