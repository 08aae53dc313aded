package dev.weir.memory;

import dev.weir.store.Charge;
import dev.weir.store.Meter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses whom a full table forgets: never an exhausted client, and of the others the least used.
 * That is exact in a small table; a large one gives up the least used sixteenth of each sample, so
 * that a newcomer's cost does not grow with the table. It may be given only some of the clients to
 * choose among, as those of one address. Called under the table's lock.
 */
final class Evictor {
  private static final int SAMPLE = 1024;
  private static final int EVICT_ONE_IN = 16;
  private static final int LONGEST_SEARCH = 65_536;

  /** A search that meets mostly exhausted clients is not repeated for ten times its duration. */
  private static final long PAUSE_MICROS_PER_CLIENT = 2;

  private record Candidate(String client, Meter meter, int version, double usedShare) {}

  private final ClientTable table;
  private final Queue<Candidate> chosen = new ArrayDeque<>();
  private final Predicate<String> isAmong;
  private final Runnable onUsageLost;
  private Iterator<Map.Entry<String, Meter>> cursor = Collections.emptyIterator();

  /** The last client admitted, who is evicted if a search finds nobody. */
  private String newest = "";

  private long searchedAt;
  private long pauseMicros;
  private double lastThreshold;

  /** The shortest wait of a client that the last search met. */
  private long soonestMicros;

  Evictor(ClientTable table, Predicate<String> isAmong, Runnable onUsageLost) {
    this.table = table;
    this.isAmong = isAmong;
    this.onUsageLost = onUsageLost;
  }

  void admitted(String client) {
    newest = client;
  }

  /** Returns the bytes freed: 0 if there is nobody to forget. */
  long evictOne(long steady) {
    while (!chosen.isEmpty() || choose(steady)) {
      Candidate next = chosen.remove();
      long freed =
          table.isNeeded(next.client) ? 0 : table.remove(next.client, next.meter, next.version);
      if (freed > 0) {
        if (next.usedShare > 0) {
          onUsageLost.run();
        }
        return freed;
      }
    }
    return 0;
  }

  /** After {@link #evictOne} has found nobody: how long until it will. */
  long retryIn(long steady) {
    return Math.max(soonestMicros, pauseMicros) - (steady - searchedAt);
  }

  private boolean choose(long steady) {
    long now = table.now(steady);
    boolean isPaused = steady >= searchedAt && steady - searchedAt < pauseMicros;
    if (!isPaused) {
      searchedAt = steady;
      pauseMicros = 0;
      soonestMicros = Long.MAX_VALUE;
      chosen.addAll(table.size() <= SAMPLE ? leastOfAll(now) : leastOfSample(now));
      soonestMicros = soonestMicros == Long.MAX_VALUE ? 0 : soonestMicros;
    }
    if (chosen.isEmpty() && isAmong.test(newest)) {
      addUnlessExhausted(newest, table.get(newest), now, chosen);
    }
    return !chosen.isEmpty();
  }

  private List<Candidate> leastOfAll(long now) {
    var found = new ArrayList<Candidate>();
    for (var entries = table.entries(); entries.hasNext(); ) {
      Map.Entry<String, Meter> entry = entries.next();
      if (isAmong.test(entry.getKey())) {
        addUnlessExhausted(entry.getKey(), entry.getValue(), now, found);
      }
    }
    double least = found.stream().mapToDouble(Candidate::usedShare).min().orElse(0);
    found.removeIf(candidate -> candidate.usedShare > least);
    return found;
  }

  /**
   * Similar keys are neighbours in the map, so a sample may hold only busy clients. It therefore
   * grows until enough of it is as little used as those that the last sample gave up.
   */
  private List<Candidate> leastOfSample(long now) {
    var found = new ArrayList<Candidate>();
    long most = Math.min(table.size(), LONGEST_SEARCH);
    int walked = 0;
    int seen = 0;
    for (int low = 0; walked < most && (seen < SAMPLE || low < seen / EVICT_ONE_IN); walked++) {
      if (!cursor.hasNext()) {
        cursor = table.entries();
      }
      Map.Entry<String, Meter> entry = cursor.hasNext() ? cursor.next() : null;
      if (entry != null && isAmong.test(entry.getKey())) {
        seen++;
        if (addUnlessExhausted(entry.getKey(), entry.getValue(), now, found)) {
          low += found.get(found.size() - 1).usedShare <= lastThreshold ? 1 : 0;
        }
      }
    }
    found.sort(Comparator.comparingDouble(Candidate::usedShare));
    int wanted = Math.max(1, seen / EVICT_ONE_IN);
    List<Candidate> least = found.subList(0, Math.min(found.size(), wanted));
    lastThreshold = least.isEmpty() ? 1 : least.get(least.size() - 1).usedShare;
    pauseMicros = least.size() < wanted ? walked * PAUSE_MICROS_PER_CLIENT : 0;
    return least;
  }

  /** How long an exhausted client stays so. A read that met a change tells nothing. */
  private static long waitOf(Charge refused, Meter meter, int version, long now) {
    return meter.isUnchanged(version) ? Math.min(refused.retryIn(), meter.idleAt() - now) : 0;
  }

  /** Says whether the client was added. */
  private boolean addUnlessExhausted(
      String client, @Nullable Meter meter, long now, Collection<Candidate> found) {
    if (meter == null || table.isNeeded(client)) {
      return false;
    }
    int version = meter.version();
    Charge again = meter.repeat(table.currentCounter(meter.counter()));
    boolean fits = meter.read(again, now);
    soonestMicros = Math.min(soonestMicros, fits ? 0 : waitOf(again, meter, version, now));
    return fits
        && found.add(
            new Candidate(
                client, meter, version, (double) again.used() / (double) again.capacity()));
  }
}
