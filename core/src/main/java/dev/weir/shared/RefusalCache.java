package dev.weir.shared;

import dev.weir.store.Charge;
import dev.weir.store.Time;
import dev.weir.store.internal.Counters;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;

/**
 * Remembers the shared store's refusals for a moment, so that an exhausted client's flood hardly
 * reaches it. An entry ends early when this node takes or refunds permits of that client.
 */
final class RefusalCache {
  /** Short, as another node may give permits back. */
  private static final long LONGEST_MICROS = 250_000;

  private static final int SIZE = 4096;

  @SuppressWarnings("ArrayRecordComponent") // Never compared, and never handed out.
  private record Entry(Charge[] charges, int changes, long at, long lifeMicros) {}

  private final Time time;

  /** By hash. A collision replaces the older entry, which costs only a round trip. */
  private final AtomicReferenceArray<Entry> entries = new AtomicReferenceArray<>(SIZE);

  /** By the hash of a client, how often this node has changed its usage. */
  private final AtomicIntegerArray changes = new AtomicIntegerArray(SIZE);

  RefusalCache(Time time) {
    this.time = time;
  }

  /** Whether just these charges were refused a moment ago. If so, reports that to them. */
  boolean refuses(Charge[] charges) {
    Entry entry = entries.get(index(charges));
    if (entry == null || entry.charges.length != charges.length) {
      return false;
    }
    for (int i = 0; i < charges.length; i++) {
      if (!charges[i].asksTheSameAs(entry.charges[i])) {
        return false;
      }
    }
    long age = time.steady() - entry.at;
    if (age < 0 || age >= entry.lifeMicros || entry.changes != changes(entry.charges)) {
      return false;
    }
    for (int i = 0; i < charges.length; i++) {
      charges[i].reportAsOf(entry.charges[i], age);
    }
    return true;
  }

  /** {@code askedAt} is from before the store was asked. */
  void remember(Charge[] charges, long askedAt) {
    if (!charges[0].counter().isHidden() && Stream.of(charges).allMatch(c -> c.cost() == 0)) {
      return; // Whoever only reads a usage wants it as it is now.
    }
    if (Stream.of(charges)
        .anyMatch(c -> c.used() > 0 && c.counter().id().endsWith(":" + Counters.FINISHING))) {
      return; // The slots in the way are about to be freed.
    }
    long wait =
        Stream.of(charges)
            .filter(c -> !c.fits())
            .mapToLong(c -> c.counter().isOfLeases() ? 0 : c.retryIn() - c.longestWait())
            .min()
            .orElse(0);
    long now = time.steady();
    // The store may have decided as early as askedAt, and the entry must not outlast the wait.
    long lifeMicros = Math.min(wait, LONGEST_MICROS) - (now - askedAt);
    if (lifeMicros > 0) {
      Charge[] copies = Stream.of(charges).map(Charge::copy).toArray(Charge[]::new);
      entries.set(index(charges), new Entry(copies, changes(copies), now, lifeMicros));
    }
  }

  /** This node has taken or given back permits, so what it remembers of the client is stale. */
  void changed(Charge charge) {
    changes.incrementAndGet(charge.client().hashCode() & (SIZE - 1));
  }

  private int changes(Charge[] charges) {
    int sum = 0;
    for (Charge charge : charges) {
      sum += charge.fits() ? 0 : changes.get(charge.client().hashCode() & (SIZE - 1));
    }
    return sum;
  }

  private static int index(Charge[] charges) {
    int hash = 0;
    for (Charge charge : charges) {
      hash = 31 * hash + charge.client().hashCode() + charge.counter().id().hashCode();
    }
    return hash & (SIZE - 1);
  }
}
