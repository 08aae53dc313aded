package dev.weir.cache;

import dev.weir.share.Shares;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Counts the bytes in the {@link LocalCache}, and chooses the entry that goes when it is full.
 *
 * <p>Each entry, and each response being recorded, counts towards one client's share. If the client
 * with the most has more than a sixteenth of the cache, one of its entries goes, unless another of
 * that entry's {@link Users} has less and takes it over. Otherwise the choice is among all entries,
 * so that of many small clients nobody loses a page merely for its size.
 *
 * <p>Either way there are two queues. A new entry is on probation, and becomes protected if it is
 * asked for again before it reaches the head. So URLs that are seen once go before those in use.
 *
 * <p>The cache calls this under its lock.
 */
final class EvictionOrder {
  private static final int SMALL_SHARES = 16;

  /**
   * Both queues in one set: the head of probation is first, and that of the protected is last. It
   * is no hash table, which would keep its size after the entries have gone, outside the bound.
   */
  private static final class Queues {
    private static final Comparator<CacheEntry> BY_PLACE = Comparator.comparingLong(e -> e.place);

    final TreeSet<CacheEntry> entries = new TreeSet<>(BY_PLACE);
    long bytes;
    private long probationBytes;

    void add(CacheEntry entry) {
      entries.add(entry);
      count(entry, entry.weight);
    }

    void remove(CacheEntry entry) {
      entries.remove(entry);
      count(entry, -entry.weight);
    }

    private void count(CacheEntry entry, long weight) {
      bytes += weight;
      probationBytes += entry.place < 0 ? weight : 0;
    }

    /** The newest entry on probation is spared, or a large one could never get in. */
    CacheEntry head() {
      CacheEntry first = entries.first();
      return probationBytes == bytes
              || (probationBytes > bytes / 4 && probationBytes > first.weight)
          ? first
          : entries.last();
    }
  }

  private final Queues all = new Queues();
  private final Map<String, Queues> byClient = new HashMap<>();
  private final Shares shares = new Shares();
  private long serial;

  /** Of the entries and the responses being recorded. */
  long usedBytes() {
    return shares.total();
  }

  long reservedBytes() {
    return shares.total() - all.bytes;
  }

  long reservedBy(String client) {
    Queues own = byClient.get(client);
    return shares.heldBy(client) - (own == null ? 0 : own.bytes);
  }

  void reserve(String client, long bytes) {
    shares.take(client, bytes);
  }

  void release(String client, long bytes) {
    shares.giveBack(client, bytes);
  }

  void add(CacheEntry entry, String holder, boolean isProtected) {
    serial++;
    entry.place = isProtected ? Long.MAX_VALUE - serial : Long.MIN_VALUE + serial;
    all.add(entry);
    hold(entry, holder);
  }

  void remove(CacheEntry entry) {
    if (entry.place != 0) {
      all.remove(entry);
      letGo(entry);
      entry.place = 0;
    }
  }

  private void hold(CacheEntry entry, String holder) {
    entry.holder = holder;
    byClient.computeIfAbsent(holder, client -> new Queues()).add(entry);
    shares.take(holder, entry.weight);
  }

  private void letGo(CacheEntry entry) {
    Queues own = Objects.requireNonNull(byClient.get(entry.holder));
    own.remove(entry);
    if (own.entries.isEmpty()) {
      byClient.remove(entry.holder);
    }
    shares.giveBack(entry.holder, entry.weight);
  }

  /** An entry at the head of a queue that is older than that, if there is one. */
  @Nullable CacheEntry olderThan(long age, long now) {
    if (all.entries.isEmpty()) {
      return null;
    }
    CacheEntry first = all.entries.first();
    CacheEntry last = all.entries.last();
    return now - first.createdAt > age ? first : now - last.createdAt > age ? last : null;
  }

  /** Whether more for this client could only come from others, who all have less. */
  boolean hasMostAndNoEntry(String client, long maxBytes) {
    return client.equals(largeClient(maxBytes)) && !byClient.containsKey(client);
  }

  private @Nullable String largeClient(long maxBytes) {
    String largest = shares.largest();
    return largest != null && shares.heldBy(largest) > maxBytes / SMALL_SHARES ? largest : null;
  }

  /** The entry to evict; null if there are none. */
  @Nullable CacheEntry next(long maxBytes) {
    // Readers go on marking entries, so the second chances must end.
    int chances = all.entries.size();
    while (!all.entries.isEmpty()) {
      String large = largeClient(maxBytes);
      Queues own = large == null ? null : byClient.get(large);
      CacheEntry head = own == null ? null : own.head();
      if (head == null || head.weight == shares.heldBy(head.holder)) { // One page is not greed.
        head = all.head();
      } else if (handOver(head)) {
        continue;
      }
      if (!head.isUsed || chances-- <= 0) {
        return head;
      }
      head.isUsed = false;
      remove(head);
      add(head, head.holder, true);
    }
    return null;
  }

  /** Gives the entry to its user with the least, if that one then has less than its holder had. */
  private boolean handOver(CacheEntry entry) {
    String least =
        entry.users.all().stream()
            .min(Comparator.comparingLong(shares::heldBy))
            .orElse(entry.holder);
    if (shares.heldBy(least) + entry.weight >= shares.heldBy(entry.holder)) {
      return false;
    }
    letGo(entry);
    hold(entry, least);
    return true;
  }
}
