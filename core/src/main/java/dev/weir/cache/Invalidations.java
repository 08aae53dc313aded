package dev.weir.cache;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The URLs that were dropped or withdrawn lately. A response may still be recorded when that
 * happens. So each such event gets a version number, and an entry that was begun before it is
 * rejected. The tables have a fixed size, and the {@link LocalCache} uses them under its lock.
 */
final class Invalidations {
  private static final int SLOT_BITS = 14;
  private static final int SLOTS_OF_A_DROP = 3;
  private static final int WITHDRAWALS = 4096;

  private record Withdrawn(long hash, long version) {}

  /**
   * The version of the latest drop, in several slots for each URL. None is ever missed, and only if
   * all of a URL's slots are hit by others does that cost an entry.
   */
  private final long[] drops = new long[1 << SLOT_BITS];

  /**
   * The latest withdrawals. Any caller can cause many, so a collision forgets one instead of
   * applying it to another URL.
   */
  private final @Nullable Withdrawn[] withdrawals = new Withdrawn[WITHDRAWALS];

  private final AtomicLong version = new AtomicLong();

  /** Needs no lock. */
  long version() {
    return version.get();
  }

  void drop(String url) {
    long hash = SeededHash.of(url);
    long next = version.incrementAndGet();
    for (int i = 0; i < SLOTS_OF_A_DROP; i++) {
      drops[slot(hash, i)] = next;
    }
  }

  /** Of this owner's entry, or of those for anyone if it is null. */
  void withdraw(String url, @Nullable String owner) {
    long hash = SeededHash.of(url) + SeededHash.of(String.valueOf(owner));
    withdrawals[Math.floorMod(hash, WITHDRAWALS)] = new Withdrawn(hash, version.incrementAndGet());
  }

  boolean covers(CacheEntry entry, long since) {
    if (version.get() == since) {
      return false;
    }
    long ofUrl = SeededHash.of(entry.url);
    boolean isDropped = true;
    for (int i = 0; i < SLOTS_OF_A_DROP; i++) {
      isDropped &= drops[slot(ofUrl, i)] > since;
    }
    long hash = ofUrl + SeededHash.of(String.valueOf(entry.owner));
    Withdrawn withdrawn = withdrawals[Math.floorMod(hash, WITHDRAWALS)];
    return isDropped || (withdrawn != null && withdrawn.hash == hash && withdrawn.version > since);
  }

  private static int slot(long hash, int index) {
    return (int) (hash >>> (SLOT_BITS * index)) & ((1 << SLOT_BITS) - 1);
  }
}
