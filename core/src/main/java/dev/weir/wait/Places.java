package dev.weir.wait;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Who holds the places in one rule's queue. A lone client may have them all, but cannot keep others
 * out with them.
 */
public final class Places {
  /** The place of one thread, which is unparked if it loses it. */
  public static final class Place {
    private final String client;
    private final Thread thread = Thread.currentThread();
    private volatile boolean isLost;

    private Place(String client) {
      this.client = client;
    }

    public boolean isLost() {
      return isLost;
    }
  }

  /** Each client's places, the newest last. */
  private final Map<String, Deque<Place>> held = new HashMap<>();

  /** Notes that the calling thread has taken a free place. */
  public synchronized Place add(String client) {
    var place = new Place(client);
    held.computeIfAbsent(client, any -> new ArrayDeque<>(1)).addLast(place);
    return place;
  }

  /**
   * For a full queue: takes the newest place of the client with the most, unless that would leave
   * it with fewer than this one.
   */
  public synchronized @Nullable Place takeOver(String client) {
    Deque<Place> most = null;
    for (Deque<Place> places : held.values()) {
      most = most == null || places.size() > most.size() ? places : most;
    }
    Deque<Place> own = held.get(client);
    if (most == null || most.size() < (own == null ? 0 : own.size()) + 2) {
      return null;
    }
    Place lost = most.removeLast();
    lost.isLost = true;
    LockSupport.unpark(lost.thread);
    return add(client);
  }

  /** Says whether the place is now free, which one that was taken over is not. */
  public synchronized boolean remove(Place place) {
    Deque<Place> own = held.get(place.client);
    if (own == null || !own.remove(place)) {
      return false;
    }
    if (own.isEmpty()) {
      held.remove(place.client);
    }
    return true;
  }
}
