package dev.weir.shared;

import dev.weir.store.Charge;
import dev.weir.store.Time;
import dev.weir.store.internal.Counters;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;

/**
 * Remembers refusals for a moment, so that an exhausted client's flood hardly reaches the store.
 */
final class RefusalCache {
  /** Short, as another node may give permits back. */
  private static final long LONGEST_MICROS = 250_000;

  private static final int SIZE = 4096;

  @SuppressWarnings("ArrayRecordComponent") // Never compared, and never handed out.
  private record Memory(Charge[] charges, int changes, long at, long lasts) {}

  private final Time time;

  /** By hash, the later replacing the earlier: forgetting one costs a round trip and no more. */
  private final AtomicReferenceArray<Memory> memories = new AtomicReferenceArray<>(SIZE);

  private final AtomicIntegerArray changes = new AtomicIntegerArray(SIZE);

  RefusalCache(Time time) {
    this.time = time;
  }

  /** Whether just these charges were refused a moment ago. If so, reports that to them. */
  boolean recall(Charge[] charges) {
    Memory memory = memories.get(place(charges));
    if (memory == null || memory.charges.length != charges.length) {
      return false;
    }
    for (int i = 0; i < charges.length; i++) {
      if (!charges[i].asksTheSameAs(memory.charges[i])) {
        return false;
      }
    }
    long age = time.steady() - memory.at;
    if (age < 0 || age >= memory.lasts || memory.changes != changes(memory.charges)) {
      return false;
    }
    for (int i = 0; i < charges.length; i++) {
      charges[i].reportAsOf(memory.charges[i], age);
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
      return; // What is in the way is about to come back.
    }
    long wait =
        Stream.of(charges)
            .filter(c -> !c.fits())
            .mapToLong(c -> c.counter().isOfLeases() ? 0 : c.retryIn() - c.longestWait())
            .min()
            .orElse(0);
    long now = time.steady();
    // The store decided somewhere between the two times: waits are never understated.
    long lasts = Math.min(wait, LONGEST_MICROS) - (now - askedAt);
    if (lasts > 0) {
      Charge[] copies = Stream.of(charges).map(Charge::copy).toArray(Charge[]::new);
      memories.set(place(charges), new Memory(copies, changes(copies), now, lasts));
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

  private static int place(Charge[] charges) {
    int hash = 0;
    for (Charge charge : charges) {
      hash = 31 * hash + charge.client().hashCode() + charge.counter().id().hashCode();
    }
    return hash & (SIZE - 1);
  }
}
