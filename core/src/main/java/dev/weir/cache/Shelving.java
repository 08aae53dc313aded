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
import java.util.List;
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
 */
final class Shelving implements Outbox.Carrier {
  private static final int MOST_URLS = 10_000;
  private static final Shelf WRITES = new Shelf("cache-writes", MOST_URLS, 8 << 20);

  /** A flood of refused requests for one URL asks the store this often. */
  private static final long ASK_MICROS = 250_000;

  private final Store store;
  private final Memory memory;
  private final UnaryOperator<String> disguise;
  private final Time time;
  private final Outbox outbox = new Outbox(this);
  private final Lately misses = new Lately(ASK_MICROS);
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
    int version = memory.version(url);
    String key = key(url);
    if (outbox.isToBeRemoved(key)) {
      return false;
    }
    try {
      for (Entry entry : read(shelves(forRequest), url, key, now)) {
        Entry known = memory.rival(entry);
        if (known == null || known.born < entry.born) {
          memory.keep(entry, version, now);
        }
      }
      return true;
    } catch (StoreException e) {
      return false; // The store has logged it.
    }
  }

  /** Whether another node has seen a write since the entry. If the store does not say, no. */
  boolean isOutdated(Entry entry, Store forRequest, long now) {
    if (Math.abs(now - entry.born) < ASK_MICROS) {
      return false;
    }
    long written = writes.of(entry.url, now, () -> writtenAt(shelves(forRequest), key(entry.url)));
    return written != 0 && predates(entry, written);
  }

  /** A write that is yet to come shows a wrong clock, and would drop each new entry until then. */
  private boolean predates(Entry entry, long written) {
    long now = time.steady();
    long ago = time.epoch(now) - written;
    return ago >= 0 && ago < now - entry.born;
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
    shelves.put(WRITES, key, ByteBuffer.allocate(Long.BYTES).putLong(writtenAt).array(), life());
    shelves.remove(shelf(), key);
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
    long written = writtenAt(shelves, key);
    List<Entry> all = new ArrayList<>(unsent);
    all.addAll(read(shelves, url, key, now));
    all.removeIf(entry -> entry.born + offset < written);
    Stream.of(memory.common(url)).filter(e -> predates(e, written)).forEach(memory::remove);
    if (!all.isEmpty()) {
      shelves.put(shelf(), key, Wire.encode(url, newest(all), offset), life());
      long since = writtenAt(shelves, key);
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

  private static long writtenAt(Shelves shelves, String key) {
    byte[] note = shelves.get(WRITES, key);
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
