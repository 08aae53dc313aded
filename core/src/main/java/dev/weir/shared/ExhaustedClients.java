package dev.weir.shared;

import dev.weir.share.BoundedMap;
import dev.weir.store.Charge;
import dev.weir.store.Time;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The clients that this node has seen exhausted in the shared store. In an outage the node counts
 * from zero, and without this record would give them their permits again.
 */
final class ExhaustedClients {
  /** Shorter waits are over before an outage is noticed. */
  private static final long SHORTEST_MICROS = 1_000_000;

  private static final long PURGE_MICROS = 10_000_000;
  private static final int BYTES_EACH = 256;

  /** For each counter, so that a flood under one rule leaves the others their room. */
  private static final long MAX_CLIENTS = Runtime.getRuntime().maxMemory() / 100 / BYTES_EACH;

  private record Entry(Charge usage, long at) {
    boolean isExpired(long now) {
      return now - at >= usage.moreIn();
    }
  }

  private final Map<String, BoundedMap<Entry>> counters = new ConcurrentHashMap<>();
  private final AtomicLong lastPurge = new AtomicLong();
  private final Time time;

  ExhaustedClients(Time time) {
    this.time = time;
  }

  /** Records the store's report. The charge is kept, so nobody may change it afterwards. */
  void record(Charge usage) {
    BoundedMap<Entry> clients = counters.get(usage.counter().id());
    if (usage.remaining() > 0 || usage.counter().isOfLeases() || usage.moreIn() < SHORTEST_MICROS) {
      if (clients != null) {
        clients.remove(usage.client());
      }
      return;
    }
    long now = time.steady();
    purgeIfDue(now);
    counters
        .computeIfAbsent(usage.counter().id(), id -> new BoundedMap<>(MAX_CLIENTS))
        .put(usage.client(), new Entry(usage, now), usage.address());
  }

  /** Whether the client is still exhausted. If so, reports that to the charge. */
  boolean refuses(Charge charge) {
    BoundedMap<Entry> clients = counters.get(charge.counter().id());
    Entry entry = clients == null ? null : clients.get(charge.client());
    long now = time.steady();
    if (entry == null || entry.isExpired(now) || charge.capacity() > entry.usage.capacity()) {
      return false;
    }
    charge.reportAsOf(entry.usage, Math.max(1, now - entry.at)); // With an age it is no receipt.
    if (charge.fits()) {
      charge.clear();
    }
    return !charge.fits();
  }

  private void purgeIfDue(long now) {
    long last = lastPurge.get();
    if (Math.abs(now - last) >= PURGE_MICROS && lastPurge.compareAndSet(last, now)) {
      counters.values().forEach(clients -> clients.removeIf(entry -> entry.isExpired(now)));
    }
  }
}
