package dev.weir.cache;

import dev.weir.spi.ThrottledLog;
import dev.weir.store.Shelves.Shelf;
import dev.weir.store.Store;
import dev.weir.store.Store.Room;
import dev.weir.store.Time;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Sizes the cache's shelves by the room that the shared store's server has. All nodes work out the
 * same sizes for the same shelves, so these hold for all nodes together.
 *
 * <p>Pages get a sixth of the server's memory at most. As the server fills, for whatever reason,
 * they get less, and nothing of its last tenth, which is left to the counters. A server that will
 * not say is taken for a small one, and left alone for a while when it says that it is full. On one
 * that says that it has no limit, {@code cache-size} is the only bound.
 */
final class RemoteRoom {
  private static final int MOST_VALUES = 10_000;
  private static final Room SMALL_SERVER = new Room(32 << 20, 32 << 20);
  private static final long PAUSE_MICROS = TimeUnit.MINUTES.toMicros(10);

  /** Some times are always kept, since other nodes still have pages in memory. */
  private static final long LEAST_FOR_TIMES = 128 << 10;

  private static final long MOST_FOR_TIMES = 16 << 20;

  private final Store store;
  private final LocalCache local;
  private final Time time;
  private final ThrottledLog noRoom = new ThrottledLog();
  private volatile long pausedUntil = Long.MIN_VALUE;

  RemoteRoom(Store store, LocalCache local, Time time) {
    this.store = store;
    this.local = local;
    this.time = time;
  }

  Shelf pages() {
    return new Shelf("cache", MOST_VALUES, Math.max(1, Math.min(local.maxBytes, bytes())));
  }

  Shelf writes() {
    return times("cache-writes");
  }

  Shelf withdrawals() {
    return times("cache-withdrawals");
  }

  private Shelf times(String name) {
    long bytes = Math.max(LEAST_FOR_TIMES, Math.min(MOST_FOR_TIMES, bytes() / 4));
    return new Shelf(name, MOST_VALUES, bytes);
  }

  /** One URL must not take the place of most others. */
  long mostForOneUrl() {
    return bytes() / 4;
  }

  /** The shelves that may be above their size, since the server is filling. Call this often. */
  List<Shelf> toShrink() {
    Room known = store.room();
    if (known == null && store.isFull()) {
      pausedUntil = time.steady() + PAUSE_MICROS;
    }
    long bytes = bytes();
    if (bytes == 0) {
      noRoom.once(
          () ->
              "Weir's store is nearly out of memory, so cached responses are taken out of it."
                  + " Until it has room again, each node has only its own.");
    }
    boolean isFilling = bytes < most(known == null ? SMALL_SERVER : known);
    return isFilling ? List.of(pages(), writes(), withdrawals()) : List.of();
  }

  private long bytes() {
    Room known = store.room();
    if (store.isFull() || (known == null && time.steady() < pausedUntil)) {
      return 0;
    }
    if (known == null && store.isUnlimited()) {
      return Long.MAX_VALUE;
    }
    Room room = known == null ? SMALL_SERVER : known;
    // What the cache holds is not free. With only a third of the rest, its size settles.
    return Math.max(0, Math.min(most(room), (room.free() - room.limit() / 10) / 3));
  }

  private static long most(Room room) {
    return room.limit() / 6;
  }
}
