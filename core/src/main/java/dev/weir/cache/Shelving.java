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
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Keeps the entries that are for anyone in the shared store too. Requests only read it; an {@link
 * Outbox} writes.
 *
 * <p>Another node may be copying a response while this one handles a write. So a write first notes
 * its time and then removes the value, and a sender first puts the value and then reads that time.
 * In any order of the four, one of them removes what is older than the write. A node that has an
 * entry in memory reads that time too, before a replay.
 *
 * <p>A {@link Withdrawal} is noted in the same way, but for each entry, as it spares the URL's
 * others. The node that hears of it may not have those entries, so it looks in the store too.
 */
final class Shelving implements Outbox.Carrier {
  private static final int MOST_URLS = 10_000;
  private static final Shelf WRITES = new Shelf("cache-writes", MOST_URLS, 8 << 20);
  private static final Shelf WITHDRAWALS = new Shelf("cache-withdrawals", MOST_URLS, 8 << 20);

  /** A flood of refused requests for one URL asks the store this often. */
  private static final long ASK_MICROS = 250_000;

  private final Store store;
  private final Memory memory;
  private final UnaryOperator<String> disguise;
  private final Time time;
  private final Outbox outbox = new Outbox(this);
  private final Lately misses = new Lately(ASK_MICROS);

  /** The URLs whose stored entries a withdrawal has just brought into memory. */
  private final Lately searched = new Lately(ASK_MICROS);

  private final LastWrites writes = new LastWrites(ASK_MICROS);

  Shelving(Store store, Memory memory, UnaryOperator<String> disguise, Time time) {
    this.store = store;
    this.memory = memory;
    this.disguise = disguise;
    this.time = time;
  }

  /**
   * Brings a URL's entries into memory, within a request's deadline. Says whether it has looked.
   */
  boolean fetch(String url, Store forRequest, long now) {
    if (misses.has(url, now)) {
      return false;
    }
    long version = memory.version();
    String key = key(url);
    if (outbox.isToBeRemoved(key)) {
      return false;
    }
    List<Withdrawal> untold = outbox.withdrawals(url);
    try {
      for (Entry entry : read(shelves(forRequest), url, key, now)) {
        if (untold.stream().noneMatch(w -> entry.born <= w.at && w.covers(entry))) {
          adopt(entry, version, now);
        }
      }
      return true;
    } catch (StoreException e) {
      return false; // The store has logged it.
    }
  }

  /** Says whether memory now has this entry of the store's, or a later one. */
  private boolean adopt(Entry entry, long version, long now) {
    Entry known = memory.rival(entry);
    return (known != null && known.born >= entry.born) || memory.keep(entry, version, now);
  }

  /**
   * Whether another node has seen a write or a withdrawal since the entry. If the store does not
   * say, no.
   */
  boolean isOutdated(Entry entry, Store forRequest, long now) {
    if (Math.abs(now - entry.born) < ASK_MICROS) {
      return false;
    }
    Shelves shelves = shelves(forRequest);
    if (predates(
        entry, writes.of(entry.url, now, () -> notedAt(shelves, WRITES, key(entry.url))))) {
      return true;
    }
    // The URL's note spares each of its many callers a question of its own.
    return isWithdrawn(entry, anyOf(entry.url), shelves, now)
        && isWithdrawn(entry, entry.id(), shelves, now);
  }

  private boolean isWithdrawn(Entry entry, String id, Shelves shelves, long now) {
    return predates(
        entry, writes.of(id, now, () -> notedAt(shelves, WITHDRAWALS, disguise.apply(id))));
  }

  /** The id under which the last withdrawal of any of a URL's entries is noted. */
  private static String anyOf(String url) {
    return Keys.hash("any " + url);
  }

  /** A write that is yet to come shows a wrong clock, and would drop each new entry until then. */
  private boolean predates(Entry entry, long written) {
    long now = time.steady();
    long ago = time.epoch(now) - written;
    return written != 0 && ago >= 0 && ago < now - entry.born;
  }

  void missed(String url, long now) {
    misses.add(url, now);
  }

  /** Sends the URL's new entries soon. */
  void send(String url) {
    outbox.add(url);
  }

  /** Removes the URL's value soon, and does not read it until then. */
  void drop(String url) {
    outbox.remove(key(url), time.epoch(time.steady()));
  }

  @Override
  public void remove(String key, long writtenAt) {
    Shelves shelves = shelves(store);
    note(shelves, WRITES, key, writtenAt);
    shelves.remove(shelf(), key);
  }

  /** Tells the other nodes soon. {@code dropped} is what this node had of it. */
  void withdraw(Withdrawal withdrawal, List<Entry> dropped) {
    String url = withdrawal.url;
    List<String> ids = new ArrayList<>(dropped.stream().map(Entry::id).toList());
    // Another node may have these without the store showing it.
    if (withdrawal.owner() != null) {
      ids.add(Entry.id(url, withdrawal.scope(), withdrawal.owner(), Variant.ANY));
    }
    if (withdrawal.isForAll()) {
      ids.add(Entry.id(url, withdrawal.scope(), null, Variant.ANY));
    }
    if (!ids.isEmpty() || !searched.has(url, time.steady())) {
      outbox.withdraw(new WithdrawalQueue.Item(withdrawal, ids, !dropped.isEmpty()));
    }
  }

  @Override
  public void withdraw(List<WithdrawalQueue.Item> items) {
    Shelves shelves = shelves(store);
    String url = items.get(0).withdrawal().url;
    String key = key(url);
    long now = time.steady();
    long version = memory.version();
    boolean searches = !searched.has(url, now) && !outbox.isToBeRemoved(key);
    List<Entry> stored = new ArrayList<>(searches ? read(shelves, url, key, now) : List.of());
    Map<String, Long> times = new HashMap<>();
    boolean mayBeStored = false;
    for (WithdrawalQueue.Item item : items) {
      Withdrawal w = item.withdrawal();
      List<Entry> covered =
          Stream.concat(
                  stored.stream().filter(entry -> entry.born <= w.at),
                  Stream.of(memory.common(url)).filter(entry -> entry.born < w.at))
              .filter(w::covers)
              .toList();
      stored.removeAll(covered);
      covered.forEach(memory::remove);
      mayBeStored |= item.hasDropped() || !covered.isEmpty();
      Stream.concat(item.ids().stream(), covered.stream().map(Entry::id))
          .forEach(id -> times.merge(id, w.at, Math::max));
    }
    long offset = time.epoch(now) - now;
    times.forEach((id, at) -> note(shelves, WITHDRAWALS, disguise.apply(id), at + offset));
    if (!times.isEmpty()) {
      note(shelves, WITHDRAWALS, disguise.apply(anyOf(url)), now + offset);
    }
    boolean isAllInMemory = searches;
    for (Entry entry : stored) {
      isAllInMemory &= adopt(entry, version, now);
    }
    if (mayBeStored) {
      shelves.remove(shelf(), key);
      Stream.of(memory.common(url)).forEach(entry -> entry.isUnsent = !entry.isLocal);
      send(url);
    }
    if (isAllInMemory) {
      searched.add(url, now);
    }
  }

  @Override
  public void put(String url) {
    List<Entry> unsent = Stream.of(memory.common(url)).filter(entry -> entry.isUnsent).toList();
    if (unsent.isEmpty()) {
      return;
    }
    Shelves shelves = shelves(store);
    String key = key(url);
    long now = time.steady();
    long offset = time.epoch(now) - now;
    long written = notedAt(shelves, WRITES, key);
    List<Entry> all = new ArrayList<>(unsent);
    all.addAll(read(shelves, url, key, now));
    all.removeIf(entry -> entry.born + offset < written);
    Stream.of(memory.common(url)).filter(e -> predates(e, written)).forEach(memory::remove);
    if (!all.isEmpty()) {
      shelves.put(shelf(), key, Wire.encode(url, newest(all), offset), life());
      long since = notedAt(shelves, WRITES, key);
      if (all.stream().anyMatch(entry -> entry.born + offset < since)) {
        shelves.remove(shelf(), key);
        put(url);
      }
    }
    unsent.forEach(entry -> entry.isUnsent = false);
  }

  /** The newest of each variant, as many as fit the size of one entry. */
  private List<Entry> newest(List<Entry> all) {
    all.sort(Comparator.comparingLong(entry -> -entry.born));
    List<Entry> chosen = new ArrayList<>();
    long room = memory.entrySize();
    for (Entry entry : all) {
      boolean fits = entry.weight <= room && chosen.size() < Memory.MOST_VARIANTS;
      if (chosen.isEmpty() || (fits && chosen.stream().noneMatch(entry::isRivalOf))) {
        chosen.add(entry);
        room -= entry.weight;
      }
    }
    return chosen;
  }

  private List<Entry> read(Shelves shelves, String url, String key, long now) {
    return Wire.decode(url, shelves.get(shelf(), key), time.epoch(now) - now, now).stream()
        .filter(entry -> now - entry.born <= memory.life())
        .toList();
  }

  private void note(Shelves shelves, Shelf shelf, String key, long at) {
    shelves.put(shelf, key, ByteBuffer.allocate(Long.BYTES).putLong(at).array(), life());
  }

  private static long notedAt(Shelves shelves, Shelf shelf, String key) {
    byte[] note = shelves.get(shelf, key);
    return note == null || note.length != Long.BYTES ? 0 : ByteBuffer.wrap(note).getLong();
  }

  @Override
  public boolean isDown() {
    return store.isDown();
  }

  private String key(String url) {
    return disguise.apply(Keys.hash(url));
  }

  private Shelf shelf() {
    return new Shelf("cache", MOST_URLS, Math.max(1, memory.size()));
  }

  private Duration life() {
    return Duration.of(memory.life(), ChronoUnit.MICROS).plusSeconds(1);
  }

  private static Shelves shelves(Store store) {
    return Objects.requireNonNull(store.shelves());
  }

  void close() {
    outbox.close();
  }
}
