package dev.weir.memory;

import dev.weir.spi.ThrottledLog;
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
import org.jspecify.annotations.Nullable;

/**
 * Chooses whom a full table forgets: never an exhausted client, and of the others the least used.
 * That is exact in a small table; a large one gives up the least used sixteenth of each sample, so
 * that a newcomer's cost does not grow with the table. Called under the table's lock.
 */
final class Evictor {
  private static final int SAMPLE = 1024;
  private static final int ONE_IN = 16;
  private static final int LONGEST_SEARCH = 65_536;

  /** After a search through exhausted clients, about ten times as long as that took. */
  private static final long REST_MICROS_EACH = 2;

  private record Candidate(String client, Meter meter, int version, double share) {}

  private final ClientTable table;
  private final Queue<Candidate> chosen = new ArrayDeque<>();
  private final ThrottledLog forgotten = new ThrottledLog();
  private Iterator<Map.Entry<String, Meter>> hand = Collections.emptyIterator();
  private String newest = "";
  private long searchedAt;
  private long rest;
  private double bar;

  Evictor(ClientTable table) {
    this.table = table;
  }

  void admitted(String client) {
    newest = client;
  }

  /** Returns the bytes freed: 0 if there is nobody to forget. */
  long forgetOne(long steady) {
    while (!chosen.isEmpty() || choose(steady)) {
      Candidate next = chosen.remove();
      long freed = table.remove(next.client, next.meter, next.version);
      if (freed > 0) {
        if (next.share > 0) {
          forgotten.sampled(
              count -> table.tooMany("has forgotten " + count + " that had permits left"));
        }
        return freed;
      }
    }
    return 0;
  }

  private boolean choose(long steady) {
    long now = table.now(steady);
    boolean isResting = steady >= searchedAt && steady - searchedAt < rest;
    if (!isResting) {
      chosen.addAll(table.size() <= SAMPLE ? leastOfAll(now) : leastOfSample(steady, now));
    }
    if (chosen.isEmpty()) {
      consider(newest, table.get(newest), now, chosen);
    }
    return !chosen.isEmpty();
  }

  private List<Candidate> leastOfAll(long now) {
    var found = new ArrayList<Candidate>();
    table
        .entries()
        .forEachRemaining(entry -> consider(entry.getKey(), entry.getValue(), now, found));
    double least = found.stream().mapToDouble(Candidate::share).min().orElse(0);
    found.removeIf(candidate -> candidate.share > least);
    return found;
  }

  /**
   * Similar keys lie together, so a sample grows until it has enough that are as low as the last.
   */
  private List<Candidate> leastOfSample(long steady, long now) {
    var found = new ArrayList<Candidate>();
    long most = Math.min(table.size(), LONGEST_SEARCH);
    int seen = 0;
    for (int low = 0; seen < most && (seen < SAMPLE || low < seen / ONE_IN); seen++) {
      if (!hand.hasNext()) {
        hand = table.entries();
      }
      Map.Entry<String, Meter> entry = hand.hasNext() ? hand.next() : null;
      if (entry != null && consider(entry.getKey(), entry.getValue(), now, found)) {
        low += found.get(found.size() - 1).share <= bar ? 1 : 0;
      }
    }
    found.sort(Comparator.comparingDouble(Candidate::share));
    List<Candidate> least = found.subList(0, Math.min(found.size(), seen / ONE_IN));
    bar = least.isEmpty() ? 1 : least.get(least.size() - 1).share;
    searchedAt = steady;
    rest = least.size() < seen / ONE_IN ? seen * REST_MICROS_EACH : 0;
    return least;
  }

  /** Adds the client unless it is exhausted, and says whether it did. */
  private boolean consider(
      String client, @Nullable Meter meter, long now, Collection<Candidate> found) {
    if (meter == null) {
      return false;
    }
    int version = meter.version();
    Charge again = meter.repeat(table.inForce(meter.counter()));
    return meter.read(again, now)
        && found.add(
            new Candidate(
                client, meter, version, (double) again.used() / (double) again.capacity()));
  }
}
