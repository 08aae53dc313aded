package dev.weir.shared;

import dev.weir.share.Shares;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongPredicate;

/**
 * Estimates how many bytes of a shared store each address holds. The store has far more keys than a
 * node should remember, so a random hash picks some, and each of those stands for many. A full
 * store has some thousands in the sample, which is right to a few percent for an address that
 * matters. One with a few keys is most likely not in it at all.
 */
final class KeySample {
  private static final int PICKED_IN_A_FULL_STORE = 4096;

  /** A store without a limit holds more. Those that were used longest ago are then dropped. */
  private static final int MOST_PICKED = 2 * PICKED_IN_A_FULL_STORE;

  private record Picked(long hash, String address, long bytes, long end) {}

  /** Random, so that nobody can choose keys that are not picked. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  private final Map<Long, Picked> byUse = new LinkedHashMap<>();
  private final TreeSet<Picked> byEnd =
      new TreeSet<>(Comparator.comparingLong(Picked::end).thenComparingLong(Picked::hash));
  private final Shares shares = new Shares();

  /**
   * Notes that a key has been written, and lasts until {@code end}.
   *
   * @param room the bytes of the whole store
   */
  void put(String counter, String client, String address, long bytes, long end, long room) {
    long hash = mix(mix(seed, counter), client);
    long standsFor = Math.max(bytes, room / PICKED_IN_A_FULL_STORE);
    if ((hash >>> 1) % standsFor >= bytes) {
      return;
    }
    synchronized (this) {
      Picked old = byUse.get(hash);
      if (old != null) {
        remove(old);
      } else if (byUse.size() >= MOST_PICKED) {
        remove(byUse.values().iterator().next());
      }
      var picked = new Picked(hash, old == null ? address : old.address, standsFor, end);
      byUse.put(hash, picked);
      byEnd.add(picked);
      shares.take(picked.address, standsFor);
    }
  }

  private static long mix(long start, String text) {
    long hash = start;
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 29;
    }
    return hash;
  }

  private void remove(Picked picked) {
    byUse.remove(picked.hash);
    byEnd.remove(picked);
    shares.giveBack(picked.address, picked.bytes);
  }

  synchronized long heldBy(String address, long now) {
    while (!byEnd.isEmpty() && byEnd.first().end <= now) {
      remove(byEnd.first());
    }
    return shares.heldBy(address);
  }

  /** When so many of the address's keys have run out that the rest pass this test. */
  synchronized long whenHolding(String address, LongPredicate isFewEnough, long now) {
    long held = shares.heldBy(address);
    long when = now;
    for (var keys = byEnd.iterator(); keys.hasNext() && !isFewEnough.test(held); ) {
      Picked next = keys.next();
      if (next.address.equals(address)) {
        held -= next.bytes;
        when = next.end;
      }
    }
    return when;
  }
}
