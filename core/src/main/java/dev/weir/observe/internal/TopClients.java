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
 * The clients that are refused most, in a hash table of fixed size. A client keeps its cell until
 * others with the same cell have been refused as often as it has, so many light clients do not push
 * a heavy one out. A count may be too low, but never too high.
 */
public final class TopClients {
  private static final int SIZE = 512;
  private static final long SECOND = 1_000_000;
  private static final long RETENTION_MICROS = TimeUnit.HOURS.toMicros(1);

  /** A client's key, and the label that an operator may see. */
  public static final class Entry {
    public final String client;
    public final String label;
    private final LongAdder count = new LongAdder();
    private final long createdAt;

    // Not synchronized: a lost update only shifts the moment at which the cell is given up.
    private long collisions;
    private long seenAt;

    private Entry(String client, String label, long now) {
      this.client = client;
      this.label = label;
      this.createdAt = now;
      this.seenAt = now;
      count.increment();
    }

    public long count() {
      return count.sum();
    }
  }

  private final AtomicReferenceArray<@Nullable Entry> table = new AtomicReferenceArray<>(SIZE);

  /** Times are microseconds since the epoch. */
  public void refused(String client, Supplier<String> label, long now) {
    int index = (client.hashCode() * 0x9e3779b9) >>> Integer.numberOfLeadingZeros(SIZE - 1);
    Entry entry;
    do {
      entry = table.get(index);
      if (entry != null && now - entry.seenAt < RETENTION_MICROS) {
        if (entry.client.equals(client)) {
          entry.count.increment();
          if (now - entry.seenAt > SECOND) {
            entry.seenAt = now;
          }
          return;
        }
        // A cell changes hands once a second at most, as a label takes time to make.
        if (now - entry.createdAt < SECOND || ++entry.collisions <= entry.count()) {
          return;
        }
      }
    } while (!table.compareAndSet(index, entry, new Entry(client, label.get(), now)));
  }

  /** Those that were refused within the last hour, the most refused first. */
  public List<Entry> most(int howMany, long now) {
    // By a copy of each count, which may change during the sort.
    record Counted(Entry entry, long count) {}
    return IntStream.range(0, SIZE)
        .mapToObj(table::get)
        .filter(Objects::nonNull)
        .filter(entry -> now - entry.seenAt < RETENTION_MICROS)
        .map(entry -> new Counted(entry, entry.count()))
        .sorted(Comparator.comparingLong(Counted::count).reversed())
        .limit(howMany)
        .map(Counted::entry)
        .toList();
  }
}
