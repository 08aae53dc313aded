package dev.weir.cache;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This node's entries and copies in progress, within one bound in bytes. Reading takes no lock.
 *
 * <p>An entry starts among the newcomers, and joins the regulars if it is asked for again before
 * its turn to go. So a flood of URLs that are each seen once only pushes out its own kind.
 */
final class Memory {
  /** For one URL, so that made-up values of a header in {@code Vary} cannot slow its look-ups. */
  static final int MOST_VARIANTS = 16;

  private static final int STRIPES = 4096;
  private static final Entry[] NONE = {};

  private record Mark(int hash, long version) {}

  /** The entries of one URL. */
  private static final class Page {
    /** Not a hash table, which keeps its size after callers have gone, outside the bound. */
    final Map<String, Entry> own = new ConcurrentSkipListMap<>();

    volatile Entry[] common = NONE;
  }

  private final Map<String, Page> pages = new ConcurrentHashMap<>();
  private final Set<Entry> newcomers = new LinkedHashSet<>();
  private final Set<Entry> regulars = new LinkedHashSet<>();

  /** The latest drop, by a URL's hash. URLs that share a place lose a copy now and then. */
  private final long[] drops = new long[STRIPES];

  /**
   * The latest withdrawals. Any caller can cause these in numbers, so one is rather forgotten than
   * taken for another URL's.
   */
  private final @Nullable Mark[] withdrawals = new Mark[STRIPES];

  private volatile long version;
  private volatile long size;
  private volatile int entrySize;
  private volatile long life;
  private long newcomerBytes;
  private long regularBytes;
  private long reserved;

  /** {@code life} is the age beyond which no rule serves an entry. */
  synchronized void bound(long size, int entrySize, long life) {
    this.size = size;
    this.entrySize = entrySize;
    this.life = life;
    makeRoom();
  }

  long size() {
    return size;
  }

  int entrySize() {
    return entrySize;
  }

  long life() {
    return life;
  }

  synchronized long used() {
    return newcomerBytes + regularBytes + reserved;
  }

  boolean has(String url) {
    return pages.containsKey(url);
  }

  @Nullable Entry own(String url, String owner) {
    Page page = pages.get(url);
    return page == null ? null : page.own.get(owner);
  }

  /** The entries that are for anyone. The array must not be changed. */
  Entry[] common(String url) {
    Page page = pages.get(url);
    return page == null ? NONE : page.common;
  }

  /** The entry for anyone that this one would replace. */
  @Nullable Entry rival(Entry entry) {
    for (Entry other : common(entry.url)) {
      if (other.isRivalOf(entry)) {
        return other;
      }
    }
    return null;
  }

  /** Rises with each drop and withdrawal. To be read before an entry's making begins. */
  long version() {
    return version;
  }

  private static int stripe(int hash) {
    return hash & (STRIPES - 1);
  }

  /** Keeps out the entries now being made for this caller, or for anyone if that is null. */
  synchronized void withdrawCopies(String url, @Nullable String owner) {
    int hash = Objects.hash(url, owner);
    withdrawals[stripe(hash)] = new Mark(hash, nextVersion());
  }

  private synchronized long nextVersion() {
    long next = version + 1;
    version = next;
    return next;
  }

  private boolean isOvertaken(Entry entry, long since) {
    int hash = Objects.hash(entry.url, entry.owner);
    Mark mark = withdrawals[stripe(hash)];
    return drops[stripe(entry.url.hashCode())] > since
        || (mark != null && mark.hash == hash && mark.version > since);
  }

  /**
   * Room for a copy in progress. Copies get half at most, so slow clients cannot empty the rest.
   */
  synchronized boolean reserve(long bytes) {
    if (reserved + bytes > size / 2) {
      return false;
    }
    reserved += bytes;
    makeRoom();
    return true;
  }

  synchronized void release(long bytes) {
    reserved -= bytes;
  }

  /** Keeps an entry, unless it was dropped since that version or a later one is there. */
  synchronized boolean keep(Entry entry, long since, long now) {
    Entry old = entry.owner == null ? rival(entry) : own(entry.url, entry.owner);
    if (isOvertaken(entry, since)
        || entry.weight > size - reserved
        || (old != null && old.born > entry.born)) {
      return false;
    }
    if (old != null) {
      entry.pace = old.pace;
    }
    // The old one goes last, so that a reader always finds one of the two.
    Page page = pages.computeIfAbsent(entry.url, url -> new Page());
    if (entry.owner != null) {
      page.own.put(entry.owner, entry);
    } else {
      Entry[] more = Arrays.copyOf(page.common, page.common.length + 1);
      more[more.length - 1] = entry;
      page.common = more;
    }
    enqueue(entry, old != null);
    if (old != null) {
      remove(old);
    } else if (page.common.length > MOST_VARIANTS) {
      // The longest there, of those that nobody has asked for again if there are any.
      remove(
          Collections.min(
              List.of(page.common).subList(0, MOST_VARIANTS), Comparator.comparing(e -> e.isUsed)));
    }
    expire(newcomers, now);
    expire(regulars, now);
    makeRoom();
    return true;
  }

  synchronized void drop(String url) {
    drops[stripe(url.hashCode())] = nextVersion();
    Page page = pages.get(url);
    if (page != null) {
      List.of(page.common).forEach(this::remove);
      new ArrayList<>(page.own.values()).forEach(this::remove);
    }
  }

  synchronized void remove(Entry entry) {
    dequeue(entry);
    Page page = pages.get(entry.url);
    if (page == null) {
      return;
    }
    if (entry.owner != null) {
      page.own.remove(entry.owner, entry);
    } else {
      page.common = Stream.of(page.common).filter(other -> other != entry).toArray(Entry[]::new);
    }
    if (page.common.length == 0 && page.own.isEmpty()) {
      pages.remove(entry.url);
    }
  }

  private void expire(Set<Entry> queue, long now) {
    while (!queue.isEmpty() && now - queue.iterator().next().born > life) {
      remove(queue.iterator().next());
    }
  }

  private void makeRoom() {
    // Readers go on marking entries, so the second chances must end.
    int chances = newcomers.size() + regulars.size();
    while (used() > size && newcomerBytes + regularBytes > 0) {
      // The latest newcomer is spared, or a large one could never get in.
      boolean isNewcomersTurn =
          regulars.isEmpty() || (newcomerBytes > size / 4 && newcomers.size() > 1);
      Entry first = (isNewcomersTurn ? newcomers : regulars).iterator().next();
      if (first.isUsed && chances-- > 0) {
        first.isUsed = false;
        dequeue(first);
        enqueue(first, true);
      } else {
        remove(first);
      }
    }
  }

  private void enqueue(Entry entry, boolean isRegular) {
    if (isRegular) {
      regulars.add(entry);
      regularBytes += entry.weight;
    } else {
      newcomers.add(entry);
      newcomerBytes += entry.weight;
    }
  }

  private void dequeue(Entry entry) {
    if (newcomers.remove(entry)) {
      newcomerBytes -= entry.weight;
    } else if (regulars.remove(entry)) {
      regularBytes -= entry.weight;
    }
  }
}
