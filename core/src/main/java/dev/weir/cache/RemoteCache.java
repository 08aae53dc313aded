package dev.weir.cache;

import dev.weir.rate.Keys;
import dev.weir.store.Shelves;
import dev.weir.store.Shelves.Shelf;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.store.Time;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The cache entries in the shared store, where all nodes find them. Only entries for anyone go
 * there, one value for each URL. Requests only read the store; the methods named {@code ...Later}
 * queue a write, and the {@link RemoteWriteQueue}'s thread calls those named {@code ...Now}.
 *
 * <p>One node may be caching a response while another handles a write to its URL. So the writer
 * first records the time and then removes the value, and the cacher first puts the value and then
 * reads that time. However the four steps interleave, one of the two removes what is older than the
 * write. A node also reads that time before it replays an entry from its memory.
 *
 * <p>A {@link PageWithdrawal} is recorded in the same way, but for each entry, as it spares the
 * URL's other entries. The node that sees it may not have those entries, so it reads the stored
 * ones too.
 *
 * <p>The store is told who uses each value, so that a full shelf takes from the client that has
 * most. {@link RemoteRoom} says how large the shelves may be.
 */
final class RemoteCache {
  /** A flood of refused requests for one URL asks the store this often. */
  private static final long POLL_MICROS = 250_000;

  private final Store store;
  private final LocalCache local;
  private final UnaryOperator<String> storeHash;
  private final Time time;
  private final RemoteRoom room;
  private final RemoteWriteQueue queue = new RemoteWriteQueue(this);
  private final RecentUrls misses = new RecentUrls(POLL_MICROS);

  /** The URLs whose stored entries a withdrawal has just brought into memory. */
  private final RecentUrls recentlyLoaded = new RecentUrls(POLL_MICROS);

  private final RecentUrls recordedTimes = new RecentUrls(POLL_MICROS);

  RemoteCache(Store store, LocalCache local, UnaryOperator<String> storeHash, Time time) {
    this.store = store;
    this.local = local;
    this.storeHash = storeHash;
    this.time = time;
    this.room = new RemoteRoom(store, local, time);
  }

  /** Begins to follow how much room the server has. */
  void watchRoom() {
    var unused = store.room(); // so that it is known before the first write
    queue.watchRoom();
  }

  /** A write that took a large server for a small one would drop most of what other nodes keep. */
  void awaitRoom() {
    store.awaitRoom();
  }

  /** Removing anything brings a shelf within its bounds. */
  void shrinkNow() {
    try {
      room.toShrink().forEach(shelf -> shelves(store).remove(shelf, ""));
    } catch (StoreException e) {
      // The store has logged it, and this is called again.
    }
  }

  /**
   * Loads a URL's entries into memory, within a request's deadline. Returns whether it read the
   * store.
   */
  boolean fetch(String url, String client, Store forRequest, long now) {
    if (misses.contains(url, now)) {
      return false;
    }
    long version = local.version();
    String key = key(url);
    if (queue.isToBeRemoved(key)) {
      return false;
    }
    List<PageWithdrawal> unsent = queue.withdrawals(url);
    try {
      for (CacheEntry entry : read(shelves(forRequest), url, key, now)) {
        if (unsent.stream().noneMatch(w -> entry.createdAt <= w.at() && w.covers(entry))) {
          adopt(entry, client, version, now);
        }
      }
      return true;
    } catch (StoreException e) {
      return false; // The store has logged it.
    }
  }

  /** Returns whether memory now has this stored entry, or a later one. */
  private boolean adopt(CacheEntry entry, String client, long version, long now) {
    CacheEntry known = local.sameVariant(entry);
    return (known != null && known.createdAt >= entry.createdAt)
        || local.put(entry, client, version, now);
  }

  /**
   * Whether any node has seen a write or a withdrawal since the entry was made. False if the store
   * does not answer.
   */
  boolean isOutdated(CacheEntry entry, Store forRequest, long now) {
    if (Math.abs(now - entry.createdAt) < POLL_MICROS) {
      return false;
    }
    Shelves shelves = shelves(forRequest);
    LongSupplier writtenAt = () -> recordedTime(shelves, room.writes(), key(entry.url));
    // The URL-wide time comes before the entry's, which saves a read for each of its many owners.
    return predates(entry, recordedTimes.getOrRead(entry.url, now, writtenAt))
        || (isWithdrawn(entry, urlWideId(entry.url), shelves, now)
            && isWithdrawn(entry, entry.id(), shelves, now));
  }

  private boolean isWithdrawn(CacheEntry entry, String id, Shelves shelves, long now) {
    LongSupplier withdrawnAt = () -> recordedTime(shelves, room.withdrawals(), storeHash.apply(id));
    return predates(entry, recordedTimes.getOrRead(id, now, withdrawnAt));
  }

  /** The id under which the last withdrawal of any of a URL's entries is recorded. */
  private static String urlWideId(String url) {
    return Keys.hash("any " + url);
  }

  /**
   * A time in the future comes from a wrong clock, and is ignored: it would drop every new entry.
   */
  private boolean predates(CacheEntry entry, long written) {
    long now = time.steady();
    long ago = time.epoch(now) - written;
    return written != 0 && ago >= 0 && ago < now - entry.createdAt;
  }

  void recordMiss(String url, long now) {
    misses.add(url, now);
  }

  /** Sends the URL's new entries and users soon. */
  void putLater(String url, String client) {
    queue.add(url, client);
  }

  /** Removes the URL's value soon, and does not read it until then. */
  void removeLater(String url, String client) {
    queue.remove(key(url), client, time.epoch(time.steady()));
  }

  void removeNow(String key, Collection<String> clients, long writtenAt) {
    Shelves shelves = shelves(store);
    recordTime(shelves, room.writes(), key, clients, writtenAt);
    shelves.remove(room.pages(), key);
  }

  /**
   * Tells the other nodes soon. {@code dropped} is the entries that this node has removed for it.
   */
  void withdrawLater(PageWithdrawal withdrawal, List<CacheEntry> dropped) {
    String url = withdrawal.url();
    List<String> ids = new ArrayList<>(dropped.stream().map(CacheEntry::id).toList());
    // Another node may have these without the store showing it.
    if (withdrawal.owner() != null) {
      ids.add(CacheEntry.id(url, withdrawal.scope(), withdrawal.owner(), Variant.ANY));
    }
    if (withdrawal.isForAll()) {
      ids.add(CacheEntry.id(url, withdrawal.scope(), null, Variant.ANY));
    }
    if (!ids.isEmpty() || !recentlyLoaded.contains(url, time.steady())) {
      queue.withdraw(new WithdrawalQueue.Queued(withdrawal, ids, !dropped.isEmpty()));
    }
  }

  /**
   * Records the withdrawals of one URL in the store, and removes the stored entries that they
   * cover. The entries that they spare are taken into memory, and sent again.
   */
  void withdrawNow(List<WithdrawalQueue.Queued> items) {
    Shelves shelves = shelves(store);
    String url = items.get(0).withdrawal().url();
    List<String> clients =
        items.stream().map(item -> item.withdrawal().client()).distinct().toList();
    String client = clients.get(0);
    String key = key(url);
    long now = time.steady();
    long version = local.version();
    boolean loads = !recentlyLoaded.contains(url, now) && !queue.isToBeRemoved(key);
    List<CacheEntry> stored = new ArrayList<>(loads ? read(shelves, url, key, now) : List.of());
    Map<String, Long> times = new HashMap<>();
    boolean mayBeStored = false;
    for (WithdrawalQueue.Queued item : items) {
      PageWithdrawal w = item.withdrawal();
      List<CacheEntry> covered =
          Stream.concat(
                  stored.stream().filter(entry -> entry.createdAt <= w.at()),
                  Stream.of(local.forAnyone(url)).filter(entry -> entry.createdAt < w.at()))
              .filter(w::covers)
              .toList();
      stored.removeAll(covered);
      covered.forEach(local::remove);
      mayBeStored |= item.hasDropped() || !covered.isEmpty();
      Stream.concat(item.ids().stream(), covered.stream().map(CacheEntry::id))
          .forEach(id -> times.merge(id, w.at(), Math::max));
    }
    long offset = time.epoch(now) - now;
    times.forEach(
        (id, at) ->
            recordTime(shelves, room.withdrawals(), storeHash.apply(id), clients, at + offset));
    if (!times.isEmpty()) {
      recordTime(
          shelves, room.withdrawals(), storeHash.apply(urlWideId(url)), clients, now + offset);
    }
    boolean isAllInMemory = loads;
    for (CacheEntry entry : stored) {
      isAllInMemory &= adopt(entry, client, version, now);
    }
    if (mayBeStored) {
      shelves.remove(room.pages(), key);
      Stream.of(local.forAnyone(url)).forEach(entry -> entry.isUnsent = !entry.isLocalOnly);
      putLater(url, client);
    }
    if (isAllInMemory) {
      recentlyLoaded.add(url, now);
    }
  }

  void putNow(String url) {
    boolean hasPut = putEntries(url);
    List<Users> users =
        Stream.of(local.forAnyone(url)).filter(e -> !e.isLocalOnly).map(e -> e.users).toList();
    if (hasPut || users.stream().anyMatch(each -> each.isUnsent)) {
      users.forEach(each -> each.isUnsent = false);
      addUsers(
          room.pages(), key(url), users.stream().flatMap(each -> each.all().stream()).toList());
    }
  }

  /**
   * Merges the URL's unsent entries into the stored ones, less any that predate a write. Returns
   * false if there were none for which the store has room.
   */
  private boolean putEntries(String url) {
    long mostBytes = room.mostForOneUrl();
    List<CacheEntry> unsent =
        Stream.of(local.forAnyone(url)).filter(e -> e.isUnsent && e.weight <= mostBytes).toList();
    if (unsent.isEmpty()) {
      return false;
    }
    Shelves shelves = shelves(store);
    String key = key(url);
    long now = time.steady();
    long offset = time.epoch(now) - now;
    long written = recordedTime(shelves, room.writes(), key);
    List<CacheEntry> all = new ArrayList<>(unsent);
    List<CacheEntry> stored = new ArrayList<>(read(shelves, url, key, now));
    stored.removeIf(entry -> entry.createdAt + offset < written);
    all.addAll(stored);
    all.removeIf(entry -> entry.createdAt + offset < written);
    Stream.of(local.forAnyone(url)).filter(e -> predates(e, written)).forEach(local::remove);
    if (!all.isEmpty()) {
      Shelf shelf = room.pages();
      List<CacheEntry> chosen =
          Variants.toStore(
              newest(all, stored),
              stored,
              Math.min(local.maxEntryBytes, mostBytes),
              shelf.mostBytes() / 64);
      shelves.put(shelf, key, EntryCodec.encode(url, chosen, offset), timeToLive());
      long since = recordedTime(shelves, room.writes(), key);
      if (all.stream().anyMatch(entry -> entry.createdAt + offset < since)) {
        shelves.remove(room.pages(), key);
        putEntries(url);
      }
    }
    unsent.forEach(entry -> entry.isUnsent = false);
    return true;
  }

  /** The newest of each variant, the newest first, each with its sole user. */
  private List<CacheEntry> newest(List<CacheEntry> all, List<CacheEntry> stored) {
    all.sort(Comparator.comparingLong(entry -> -entry.createdAt));
    List<CacheEntry> newest = new ArrayList<>();
    for (CacheEntry entry : all) {
      if (newest.stream().noneMatch(entry::isSameVariant)) {
        entry.soleUser = soleUser(entry, stored);
        newest.add(entry);
      }
    }
    return newest;
  }

  private long soleUser(CacheEntry entry, List<CacheEntry> stored) {
    Set<Long> users = new HashSet<>();
    stored.stream().filter(entry::isSameVariant).forEach(same -> users.add(same.soleUser));
    Stream.ofNullable(local.sameVariant(entry))
        .flatMap(own -> own.users.all().stream())
        .forEach(client -> users.add((long) user(client).hashCode()));
    return users.size() == 1 ? users.iterator().next() : 0;
  }

  private List<CacheEntry> read(Shelves shelves, String url, String key, long now) {
    return EntryCodec.decode(url, shelves.get(room.pages(), key), time.epoch(now) - now, now)
        .stream()
        .filter(entry -> now - entry.createdAt <= local.maxAge)
        .toList();
  }

  private void recordTime(
      Shelves shelves, Shelf shelf, String key, Collection<String> clients, long at) {
    shelves.put(shelf, key, ByteBuffer.allocate(Long.BYTES).putLong(at).array(), timeToLive());
    addUsers(shelf, key, clients);
  }

  private void addUsers(Shelf shelf, String key, Collection<String> clients) {
    if (!clients.isEmpty()) {
      shelves(store).addUsers(shelf, key, clients.stream().distinct().map(this::user).toList());
    }
  }

  /** Unlike the client's hash in a counter's key, so that the two cannot be matched. */
  private String user(String client) {
    return storeHash.apply(Keys.hash("user " + client));
  }

  private static long recordedTime(Shelves shelves, Shelf shelf, String key) {
    byte[] time = shelves.get(shelf, key);
    return time == null || time.length != Long.BYTES ? 0 : ByteBuffer.wrap(time).getLong();
  }

  boolean isDown() {
    return store.isDown();
  }

  String key(String url) {
    return storeHash.apply(Keys.hash(url));
  }

  private Duration timeToLive() {
    return Duration.of(local.maxAge, ChronoUnit.MICROS).plusSeconds(1);
  }

  private static Shelves shelves(Store store) {
    return Objects.requireNonNull(store.shelves());
  }

  void close() {
    queue.close();
  }
}
