package dev.weir.cache;

import dev.weir.store.StoreException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Remembers a fact about a URL for a moment, so that a flood of requests does not repeat the work
 * of finding it out. The table has a fixed size, and URLs that share a slot push each other out,
 * which only repeats that work.
 */
final class RecentUrls {
  private static final int SLOTS = 512;
  private static final long ALL = 0;

  /** After a failure. A store that hangs would otherwise hold up every replay. */
  private static final long BACK_OFF_MICROS = 2_000_000;

  private record Fact(Object key, long learnedAt, long value) {}

  private final AtomicReferenceArray<Fact> facts = new AtomicReferenceArray<>(SLOTS);
  private final long freshMicros;
  private volatile long backOffUntil = Long.MIN_VALUE;

  RecentUrls(long freshMicros) {
    this.freshMicros = freshMicros;
  }

  /** Keeps only a hash, since URLs are long. */
  void add(String url, long now) {
    facts.set(slot(url), new Fact(SeededHash.of(url), now, ALL));
  }

  /** For a fact that may be of one client's making. It holds for all once a second one adds it. */
  void add(String url, String client, long now) {
    Fact known = fresh(url, now);
    long who = SeededHash.of(client);
    long value = known == null || known.value == who ? who : ALL;
    facts.set(slot(url), new Fact(SeededHash.of(url), now, value));
  }

  boolean contains(String url, long now) {
    return fresh(url, now) != null;
  }

  boolean contains(String url, String client, long now) {
    Fact known = fresh(url, now);
    return known != null && (known.value == ALL || known.value == SeededHash.of(client));
  }

  private @Nullable Fact fresh(String url, long now) {
    Fact fact = facts.get(slot(url));
    return fact != null && isFresh(fact, now) && fact.key.equals(SeededHash.of(url)) ? fact : null;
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
