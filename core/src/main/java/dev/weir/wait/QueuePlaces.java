package dev.weir.wait;

import dev.weir.share.Shares;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The places that are taken, in one queue or in all, and which of them a newcomer may take over.
 *
 * <p>They are shared out twice. First by sender, since one address can make up any number of keys.
 * Then by the rule's key, since a gateway sends many tenants' requests from one address.
 */
final class QueuePlaces {
  /** The places that can be taken away, by one kind of owner. */
  private static final class Owners {
    final Shares shares = new Shares();

    /** Each owner's places, the newest last. */
    private final Map<String, Deque<Place>> places = new HashMap<>();

    void add(String owner, Place place) {
      places.computeIfAbsent(owner, any -> new ArrayDeque<>(1)).addLast(place);
      shares.take(owner, 1);
    }

    void remove(String owner, Place place) {
      of(owner).remove(place);
      shares.giveBack(owner, 1);
      if (shares.heldBy(owner) == 0) {
        places.remove(owner);
      }
    }

    Deque<Place> of(String owner) {
      return Objects.requireNonNull(places.get(owner));
    }
  }

  private final Owners senders = new Owners();
  private final Owners keys = new Owners();
  private int size;

  int size() {
    return size;
  }

  void add(Place place) {
    size++;
    if (place.key != null) {
      senders.add(place.sender, place);
      keys.add(place.key, place);
    }
  }

  void remove(Place place) {
    size--;
    if (place.key != null) {
      senders.remove(place.sender, place);
      keys.remove(place.key, place);
    }
  }

  /** The place that has to be given up to this newcomer, if any. */
  @Nullable Place toTakeOver(Place newcomer) {
    String sender = senders.shares.toTakeFrom(newcomer.sender, 1);
    if (sender != null) {
      return senders.of(sender).stream()
          .reduce((older, newer) -> heldByKey(older) > heldByKey(newer) ? older : newer)
          .orElseThrow();
    }
    String key = newcomer.key == null ? null : keys.shares.toTakeFrom(newcomer.key, 1);
    if (key == null) {
      return null;
    }
    // A new key is no reason to take from another sender who has no more.
    Place newest = keys.of(key).getLast();
    return newest.sender.equals(newcomer.sender)
            || senders.shares.heldBy(newest.sender) > senders.shares.heldBy(newcomer.sender)
        ? newest
        : null;
  }

  private long heldByKey(Place place) {
    return keys.shares.heldBy(Objects.requireNonNull(place.key));
  }
}
