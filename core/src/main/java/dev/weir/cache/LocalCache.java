package dev.weir.cache;

import dev.weir.share.Shares;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cache entries in this node's memory. They and the responses being recorded share one limit in
 * bytes. Reading takes no lock.
 *
 * <p>The {@link EvictionOrder} says which entry makes room, and the {@link Invalidations} which
 * response comes too late.
 */
final class LocalCache {
  private static final CacheEntry[] NONE = {};

  /** The entries of one URL. */
  private static final class UrlEntries {
    /** Not a hash table, which keeps its size after callers have gone, outside the bound. */
    final Map<String, CacheEntry> forOwner = new ConcurrentSkipListMap<>();

    volatile CacheEntry[] forAnyone = NONE;
  }

  private final Map<String, UrlEntries> byUrl = new ConcurrentHashMap<>();
  private final EvictionOrder order = new EvictionOrder();
  private final Invalidations invalidations = new Invalidations();

  // Written only by setLimits.
  volatile long maxBytes;
  volatile int maxEntryBytes;
  volatile long maxAge;

  /** {@code maxAge} is the age beyond which no rule serves an entry. */
  synchronized void setLimits(long maxBytes, int maxEntryBytes, long maxAge) {
    this.maxBytes = maxBytes;
    this.maxEntryBytes = maxEntryBytes;
    this.maxAge = maxAge;
    evict();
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
    return invalidations.version();
  }

  /** Rejects the entries now being recorded for this owner, or those for anyone if it is null. */
  synchronized void blockPendingEntries(String url, @Nullable String owner) {
    invalidations.withdraw(url, owner);
  }

  /**
   * Reserves more bytes for a response being recorded. A slow client keeps these as long as it
   * likes, so they get half of the cache at most, and no one client gets all of that.
   *
   * @param before what this response has reserved so far
   */
  synchronized boolean reserve(String client, long before, long bytes) {
    long forItsOthers = order.reservedBy(client) - before;
    long free = maxBytes / 2 - order.reservedBytes() + before;
    if (!Shares.isWithinShare(forItsOthers, before + bytes, free)) {
      return false;
    }
    order.reserve(client, bytes);
    do {
      if (isOverfull() && forItsOthers > 0 && order.hasMostAndNoEntry(client, maxBytes)) {
        order.release(client, bytes);
        return false;
      }
    } while (evictOne());
    return true;
  }

  synchronized void release(String client, long bytes) {
    order.release(client, bytes);
  }

  /**
   * Adds an entry at a client's request, unless it was invalidated since that version, is too
   * large, or is outdated.
   */
  synchronized boolean put(CacheEntry entry, String client, long since, long now) {
    CacheEntry old = entry.owner == null ? sameVariant(entry) : forOwner(entry.url, entry.owner);
    if (old != null) {
      entry.users.all().forEach(old.users::add);
    }
    if (invalidations.covers(entry, since)
        || entry.weight > maxBytes - order.reservedBytes()
        || (old != null && old.createdAt > entry.createdAt)) {
      return false;
    }
    if (old != null) {
      entry.throttle = old.throttle;
      entry.users = old.users;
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
    order.add(entry, old == null ? client : old.holder, old != null);
    if (old != null) {
      remove(old);
    } else if (entries.forAnyone.length > Variants.MOST) {
      remove(Variants.toEvict(entries.forAnyone));
    }
    for (CacheEntry expired; (expired = order.olderThan(maxAge, now)) != null; ) {
      remove(expired);
    }
    evict();
    return true;
  }

  synchronized void drop(String url) {
    invalidations.drop(url);
    UrlEntries entries = byUrl.get(url);
    if (entries != null) {
      List.of(entries.forAnyone).forEach(this::remove);
      new ArrayList<>(entries.forOwner.values()).forEach(this::remove);
    }
  }

  synchronized void remove(CacheEntry entry) {
    order.remove(entry);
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

  private boolean isOverfull() {
    return order.usedBytes() > maxBytes;
  }

  private void evict() {
    while (evictOne()) {}
  }

  /** Returns false if no entry had to go, or there was none. */
  private boolean evictOne() {
    CacheEntry next = isOverfull() ? order.next(maxBytes) : null;
    if (next != null) {
      remove(next);
    }
    return next != null;
  }
}
