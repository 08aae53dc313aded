package dev.weir.cache;

import dev.weir.store.StoreException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Remembers a fact about a URL for a moment, so that a flood of requests does not repeat the work
 * of finding it out. The table has a fixed size, and URLs that share a slot push each other out.
 */
final class RecentUrls {
  private static final int SLOTS = 512;

  /** After a failure. A store that hangs would otherwise hold up every replay. */
  private static final long BACK_OFF_MICROS = 2_000_000;

  private record Fact(Object key, long learnedAt, long value) {}

  private final AtomicReferenceArray<Fact> facts = new AtomicReferenceArray<>(SLOTS);
  private final long freshMicros;
  private volatile long backOffUntil = Long.MIN_VALUE;

  RecentUrls(long freshMicros) {
    this.freshMicros = freshMicros;
  }

  /** Keeps only the hash, since URLs are long. A collision merely puts some work off. */
  void add(String url, long now) {
    facts.set(slot(url), new Fact(url.hashCode(), now, 0));
  }

  boolean contains(String url, long now) {
    return isFresh(find(url.hashCode()), now);
  }

  /**
   * The value for exactly this key, read from the store unless it is fresh. While the store fails,
   * the last known value, or 0.
   */
  long getOrRead(String key, long now, LongSupplier read) {
    Fact known = find(key);
    if (now >= backOffUntil && !isFresh(known, now)) {
      try {
        known = new Fact(key, now, read.getAsLong());
        facts.set(slot(key), known);
      } catch (StoreException e) { // The store has logged it.
        backOffUntil = now + BACK_OFF_MICROS;
      }
    }
    return known == null ? 0 : known.value;
  }

  private @Nullable Fact find(Object key) {
    Fact fact = facts.get(slot(key));
    return fact != null && fact.key.equals(key) ? fact : null;
  }

  private boolean isFresh(@Nullable Fact fact, long now) {
    return fact != null && Math.abs(now - fact.learnedAt) < freshMicros;
  }

  private static int slot(Object key) {
    return key.hashCode() & (SLOTS - 1);
  }
}
