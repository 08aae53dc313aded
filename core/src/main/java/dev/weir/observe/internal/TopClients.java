package dev.weir.observe.internal;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Internal: the clients that are refused most, in a fixed number of places. A client has the place
 * that its hash gives it until others have been refused there as often, so many small ones do not
 * push a large one out. A count is never too high.
 */
public final class TopClients {
  private static final int PLACES = 512;
  private static final long SECOND = 1_000_000;
  private static final long MEMORY_MICROS = TimeUnit.HOURS.toMicros(1);

  /** Internal: a client, as the store knows it and as an operator may see it. */
  public static final class Entry {
    public final String client;
    public final String label;
    private final LongAdder count = new LongAdder();
    private final long madeAt;

    // Unguarded: a lost update only moves the moment at which the place is given up.
    private long rivals;
    private long seenAt;

    private Entry(String client, String label, long now) {
      this.client = client;
      this.label = label;
      this.madeAt = now;
      this.seenAt = now;
      count.increment();
    }

    public long count() {
      return count.sum();
    }
  }

  private final AtomicReferenceArray<@Nullable Entry> places = new AtomicReferenceArray<>(PLACES);

  /** Times are microseconds since the epoch. */
  public void refused(String client, Supplier<String> label, long now) {
    int place = (client.hashCode() * 0x9e3779b9) >>> Integer.numberOfLeadingZeros(PLACES - 1);
    Entry entry;
    do {
      entry = places.get(place);
      if (entry != null && now - entry.seenAt < MEMORY_MICROS) {
        if (entry.client.equals(client)) {
          entry.count.increment();
          if (now - entry.seenAt > SECOND) {
            entry.seenAt = now;
          }
          return;
        }
        // A place changes hands once a second at most, as a label takes time to make.
        if (now - entry.madeAt < SECOND || ++entry.rivals <= entry.count()) {
          return;
        }
      }
    } while (!places.compareAndSet(place, entry, new Entry(client, label.get(), now)));
  }

  /** Those that were refused within the last hour, the most refused first. */
  public List<Entry> most(int howMany, long now) {
    // By a copy of each count, which may change during the sort.
    record Counted(Entry entry, long count) {}
    return IntStream.range(0, PLACES)
        .mapToObj(places::get)
        .filter(Objects::nonNull)
        .filter(entry -> now - entry.seenAt < MEMORY_MICROS)
        .map(entry -> new Counted(entry, entry.count()))
        .sorted(Comparator.comparingLong(Counted::count).reversed())
        .limit(howMany)
        .map(Counted::entry)
        .toList();
  }
}
