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
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cache entries in this node's memory. They and the responses being recorded share one limit in
 * bytes. Reading takes no lock.
 *
 * <p>Eviction uses two queues. A new entry is on probation, and becomes protected if it is asked
 * for again before it reaches the head. So a flood of URLs that are each seen once evicts only
 * other such URLs.
 *
 * <p>A response may still be recorded when its URL is dropped or withdrawn. Each such event
 * therefore gets a version number, and {@link #put} rejects an entry that was begun before it.
 */
final class LocalCache {
  /** For one URL, so that made-up values of a header in {@code Vary} cannot slow its look-ups. */
  static final int MAX_VARIANTS = 16;

  private static final int STRIPES = 4096;
  private static final CacheEntry[] NONE = {};

  private record Withdrawn(int hash, long version) {}

  /** The entries of one URL. */
  private static final class UrlEntries {
    /** Not a hash table, which keeps its size after callers have gone, outside the bound. */
    final Map<String, CacheEntry> forOwner = new ConcurrentSkipListMap<>();

    volatile CacheEntry[] forAnyone = NONE;
  }

  private final Map<String, UrlEntries> byUrl = new ConcurrentHashMap<>();
  private final Set<CacheEntry> probation = new LinkedHashSet<>();
  private final Set<CacheEntry> protectedEntries = new LinkedHashSet<>();

  /** The version of the latest drop, by URL hash. A collision only costs an entry now and then. */
  private final long[] drops = new long[STRIPES];

  /**
   * The latest withdrawals. Any caller can cause many, so a collision forgets one instead of
   * applying it to another URL.
   */
  private final @Nullable Withdrawn[] withdrawals = new Withdrawn[STRIPES];

  private final AtomicLong version = new AtomicLong();

  // Written only by setLimits.
  volatile long maxBytes;
  volatile int maxEntryBytes;
  volatile long maxAge;

  private long probationBytes;
  private long protectedBytes;
  private long reserved;

  /** {@code maxAge} is the age beyond which no rule serves an entry. */
  synchronized void setLimits(long maxBytes, int maxEntryBytes, long maxAge) {
    this.maxBytes = maxBytes;
    this.maxEntryBytes = maxEntryBytes;
    this.maxAge = maxAge;
    evict();
  }

  synchronized long usedBytes() {
    return probationBytes + protectedBytes + reserved;
  }

  boolean contains(String url) {
    return byUrl.containsKey(url);
  }

  @Nullable CacheEntry forOwner(String url, String owner) {
    UrlEntries entries = byUrl.get(url);
    return entries == null ? null : entries.forOwner.get(owner);
  }

  /** The entries that are for anyone. The array must not be changed. */
  CacheEntry[] forAnyone(String url) {
    UrlEntries entries = byUrl.get(url);
    return entries == null ? NONE : entries.forAnyone;
  }

  /** The entry for anyone that this one would replace. */
  @Nullable CacheEntry sameVariant(CacheEntry entry) {
    for (CacheEntry other : forAnyone(entry.url)) {
      if (other.isSameVariant(entry)) {
        return other;
      }
    }
    return null;
  }

  /** Rises with each drop and withdrawal. Read it before an entry is begun, for {@link #put}. */
  long version() {
    return version.get();
  }

  private static int stripe(int hash) {
    return hash & (STRIPES - 1);
  }

  /** Rejects the entries now being recorded for this owner, or those for anyone if it is null. */
  synchronized void blockPendingEntries(String url, @Nullable String owner) {
    int hash = Objects.hash(url, owner);
    withdrawals[stripe(hash)] = new Withdrawn(hash, version.incrementAndGet());
  }

  private boolean isInvalidated(CacheEntry entry, long since) {
    int hash = Objects.hash(entry.url, entry.owner);
    Withdrawn withdrawn = withdrawals[stripe(hash)];
    return drops[stripe(entry.url.hashCode())] > since
        || (withdrawn != null && withdrawn.hash == hash && withdrawn.version > since);
  }

  /**
   * Reserves bytes for a response being recorded. These get half of the cache at most, so that slow
   * clients cannot evict everything.
   */
  synchronized boolean reserve(long bytes) {
    if (reserved + bytes > maxBytes / 2) {
      return false;
    }
    reserved += bytes;
    evict();
    return true;
  }

  synchronized void release(long bytes) {
    reserved -= bytes;
  }

  /** Adds an entry, unless it was invalidated since that version, is too large, or is outdated. */
  synchronized boolean put(CacheEntry entry, long since, long now) {
    CacheEntry old = entry.owner == null ? sameVariant(entry) : forOwner(entry.url, entry.owner);
    if (isInvalidated(entry, since)
        || entry.weight > maxBytes - reserved
        || (old != null && old.createdAt > entry.createdAt)) {
      return false;
    }
    if (old != null) {
      entry.throttle = old.throttle;
    }
    // The old one goes last, so that a reader always finds one of the two.
    UrlEntries entries = byUrl.computeIfAbsent(entry.url, url -> new UrlEntries());
    if (entry.owner != null) {
      entries.forOwner.put(entry.owner, entry);
    } else {
      CacheEntry[] more = Arrays.copyOf(entries.forAnyone, entries.forAnyone.length + 1);
      more[more.length - 1] = entry;
      entries.forAnyone = more;
    }
    enqueue(entry, old != null);
    if (old != null) {
      remove(old);
    } else if (entries.forAnyone.length > MAX_VARIANTS) {
      // Evicts the oldest variant, preferring one that nobody has asked for again.
      remove(
          Collections.min(
              List.of(entries.forAnyone).subList(0, MAX_VARIANTS),
              Comparator.comparing(e -> e.isUsed)));
    }
    expire(probation, now);
    expire(protectedEntries, now);
    evict();
    return true;
  }

  synchronized void drop(String url) {
    drops[stripe(url.hashCode())] = version.incrementAndGet();
    UrlEntries entries = byUrl.get(url);
    if (entries != null) {
      List.of(entries.forAnyone).forEach(this::remove);
      new ArrayList<>(entries.forOwner.values()).forEach(this::remove);
    }
  }

  synchronized void remove(CacheEntry entry) {
    dequeue(entry);
    UrlEntries entries = byUrl.get(entry.url);
    if (entries == null) {
      return;
    }
    if (entry.owner != null) {
      entries.forOwner.remove(entry.owner, entry);
    } else {
      entries.forAnyone =
          Stream.of(entries.forAnyone).filter(other -> other != entry).toArray(CacheEntry[]::new);
    }
    if (entries.forAnyone.length == 0 && entries.forOwner.isEmpty()) {
      byUrl.remove(entry.url);
    }
  }

  private void expire(Set<CacheEntry> queue, long now) {
    while (!queue.isEmpty() && now - queue.iterator().next().createdAt > maxAge) {
      remove(queue.iterator().next());
    }
  }

  private void evict() {
    // Readers go on marking entries, so the second chances must end.
    int chances = probation.size() + protectedEntries.size();
    while (usedBytes() > maxBytes && probationBytes + protectedBytes > 0) {
      // The newest entry on probation is spared, or a large one could never get in.
      boolean evictsProbation =
          protectedEntries.isEmpty() || (probationBytes > maxBytes / 4 && probation.size() > 1);
      CacheEntry first = (evictsProbation ? probation : protectedEntries).iterator().next();
      if (first.isUsed && chances-- > 0) {
        first.isUsed = false;
        dequeue(first);
        enqueue(first, true);
      } else {
        remove(first);
      }
    }
  }

  private void enqueue(CacheEntry entry, boolean isProtected) {
    if (isProtected) {
      protectedEntries.add(entry);
      protectedBytes += entry.weight;
    } else {
      probation.add(entry);
      probationBytes += entry.weight;
    }
  }

  private void dequeue(CacheEntry entry) {
    if (probation.remove(entry)) {
      probationBytes -= entry.weight;
    } else if (protectedEntries.remove(entry)) {
      protectedBytes -= entry.weight;
    }
  }
}
