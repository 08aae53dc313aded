package dev.weir.wait;

import dev.weir.share.Shares;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The places in one rule's queue, shared fairly between clients. One client may fill the queue
 * while nobody else wants a place. When it is full, a newcomer takes over a place of the client
 * that has the most.
 */
public final class WaitQueue {
  /** The place of one thread, which is unparked if it loses it. */
  public final class Place implements AutoCloseable {
    private final @Nullable String client;
    private final Thread thread = Thread.currentThread();
    private volatile boolean isLost;

    private Place(@Nullable String client) {
      this.client = client;
    }

    public boolean isLost() {
      return isLost;
    }

    @Override
    public void close() {
      leave(this);
    }
  }

  private final Waiters waiters;

  /** Each client's places, the newest last. */
  private final Map<String, Deque<Place>> held = new HashMap<>();

  private final Shares shares = new Shares();
  private int taken;

  public WaitQueue(Waiters waiters) {
    this.waiters = waiters;
  }

  /**
   * Gives the calling thread a free place, or else one of a client that has more than its share.
   *
   * @param client null for a waiter that neither takes another's place nor loses its own
   * @return null if there is neither
   */
  public synchronized @Nullable Place enter(@Nullable String client, int length) {
    if (taken < length && waiters.takePlace()) {
      taken++;
    } else if (client == null || !takeOver(client)) {
      return null;
    }
    var place = new Place(client);
    if (client != null) {
      held.computeIfAbsent(client, any -> new ArrayDeque<>(1)).addLast(place);
      shares.take(client, 1);
    }
    return place;
  }

  /** Frees the newest place of the client with the most, if that has more than its share. */
  private boolean takeOver(String client) {
    String largest = shares.toTakeFrom(client, 1);
    if (largest == null) {
      return false;
    }
    shares.giveBack(largest, 1);
    Place lost = Objects.requireNonNull(held.get(largest)).removeLast();
    lost.isLost = true;
    LockSupport.unpark(lost.thread);
    return true;
  }

  private synchronized void leave(Place place) {
    if (place.isLost) {
      return; // Another thread has it now.
    }
    taken--;
    waiters.freePlace();
    Deque<Place> own = held.get(place.client);
    if (place.client != null && own != null && own.remove(place)) {
      shares.giveBack(place.client, 1);
      if (own.isEmpty()) {
        held.remove(place.client);
      }
    }
  }

  public synchronized int size() {
    return taken;
  }
}
