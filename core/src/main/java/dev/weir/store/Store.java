package dev.weir.store;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the usage of each counter by each client. {@link Meter} has the arithmetic. All methods are
 * called from many threads.
 */
public interface Store extends AutoCloseable {

  /** The bytes that a shared store's server may use, and how many of them nobody uses. */
  record Room(long limit, long free) {}

  /**
   * Takes all of the charges or none, as one step, and reports the usage to each either way. No two
   * of them have the same counter and client.
   *
   * @return whether they were taken
   */
  boolean charge(Charge... charges);

  /**
   * As {@link #charge}, for single charges of this counter. A store can do its look-up of the
   * counter once here, and not for each charge.
   */
  default Consumer<Charge> direct(Counter counter) {
    return this::charge;
  }

  /** Gives back what each receipt still occupies, and reports the usage after that to it. */
  void refund(Charge... receipts);

  /** Tells the store of the counters in use, at the start and when the rules change. */
  default void prepare(List<Counter> counters) {}

  /** The store's shelves, if it has any. By default that is the store, if it implements them. */
  default @Nullable Shelves shelves() {
    return this instanceof Shelves shelves ? shelves : null;
  }

  /**
   * The room that a shared store's server had about a second ago; of several servers, the one with
   * the least free. It is null while unknown, and if there is no limit. This never blocks. The
   * first call may only make the store begin to ask.
   */
  default @Nullable Room room() {
    return null;
  }

  /** Whether the {@link #room} is unknown because the servers have said that they have no limit. */
  default boolean isUnlimited() {
    return false;
  }

  /** Waits, for a few seconds at most, until a server has first been heard about its room. */
  default void awaitRoom() {}

  /** Internal: this store for one request, whose calls all share one {@code store-timeout}. */
  default Store forOneRequest() {
    return this;
  }

  /** Internal: whether any of the store's servers is in an outage. */
  default boolean isDown() {
    return false;
  }

  /** Internal: whether a server has just said that it is out of memory. */
  default boolean isFull() {
    return false;
  }

  /** Ends every thread and connection that the store has started. */
  @Override
  default void close() {}
}
