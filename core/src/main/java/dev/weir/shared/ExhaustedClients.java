package dev.weir.shared;

import dev.weir.store.Charge;
import dev.weir.store.Time;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The quotas that this node has seen spent in the store, so that an outage does not refill them.
 */
final class ExhaustedClients {
  /** Shorter waits are over before an outage is noticed. */
  private static final long SHORTEST_MICROS = 1_000_000;

  private static final long PURGE_MICROS = 10_000_000;
  private static final int BYTES_EACH = 256;

  /** For each counter, so that a flood under one rule leaves the others their room. */
  private static final long MOST = Runtime.getRuntime().maxMemory() / 100 / BYTES_EACH;

  private record Sighting(Charge usage, long at) {
    boolean isOver(long now) {
      return now - at >= usage.moreIn();
    }
  }

  private final Map<String, Map<String, Sighting>> counters = new ConcurrentHashMap<>();
  private final AtomicLong lastPurge = new AtomicLong();
  private final Time time;

  ExhaustedClients(Time time) {
    this.time = time;
  }

  /** Takes note of what the store has reported to a charge that nobody will change. */
  void see(Charge usage) {
    Map<String, Sighting> clients = counters.get(usage.counter().id());
    if (usage.remaining() > 0 || usage.counter().isOfLeases() || usage.moreIn() < SHORTEST_MICROS) {
      if (clients != null) {
        clients.remove(usage.client());
      }
      return;
    }
    long now = time.steady();
    purgeNowAndThen(now);
    clients = counters.computeIfAbsent(usage.counter().id(), id -> new ConcurrentHashMap<>());
    // When full, the newcomer is left out: a flood must not free those seen before it.
    if (clients.size() < MOST || clients.containsKey(usage.client())) {
      clients.put(usage.client(), new Sighting(usage, now));
    }
  }

  /** Whether the client's quota is still spent. If so, reports that to the charge. */
  boolean recall(Charge charge) {
    Sighting seen = counters.getOrDefault(charge.counter().id(), Map.of()).get(charge.client());
    long now = time.steady();
    if (seen == null || seen.isOver(now) || charge.capacity() > seen.usage.capacity()) {
      return false;
    }
    charge.reportAsOf(seen.usage, Math.max(1, now - seen.at)); // aged, so never as a receipt
    if (charge.fits()) {
      charge.clear();
    }
    return !charge.fits();
  }

  private void purgeNowAndThen(long now) {
    long last = lastPurge.get();
    if (Math.abs(now - last) >= PURGE_MICROS && lastPurge.compareAndSet(last, now)) {
      counters.values().forEach(clients -> clients.values().removeIf(seen -> seen.isOver(now)));
    }
  }
}
