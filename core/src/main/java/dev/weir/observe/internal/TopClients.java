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

  /** A client's key, the label that an operator may see, and how often it was refused. */
  public record ClientCount(String client, String label, long count) {}

  private static final class Cell {
    private final String client;
    private final String label;
    private final LongAdder count = new LongAdder();
    private final long createdAt;

    // Not synchronized: a lost update only shifts the moment at which the cell is given up.
    private long collisions;
    private long seenAt;

    private Cell(String client, String label, long now) {
      this.client = client;
      this.label = label;
      this.createdAt = now;
      this.seenAt = now;
      count.increment();
    }
  }

  private final AtomicReferenceArray<@Nullable Cell> table = new AtomicReferenceArray<>(SIZE);

  /** Times are microseconds since the epoch. */
  public void refused(String client, Supplier<String> label, long now) {
    int index = (client.hashCode() * 0x9e3779b9) >>> Integer.numberOfLeadingZeros(SIZE - 1);
    Cell cell;
    do {
      cell = table.get(index);
      if (cell != null && now - cell.seenAt < RETENTION_MICROS) {
        if (cell.client.equals(client)) {
          cell.count.increment();
          if (now - cell.seenAt > SECOND) {
            cell.seenAt = now;
          }
          return;
        }
        // A cell changes hands once a second at most, as a label takes time to make.
        if (now - cell.createdAt < SECOND || ++cell.collisions <= cell.count.sum()) {
          return;
        }
      }
    } while (!table.compareAndSet(index, cell, new Cell(client, label.get(), now)));
  }

  /** Those that were refused within the last hour, the most refused first. */
  public List<ClientCount> most(int howMany, long now) {
    return IntStream.range(0, SIZE)
        .mapToObj(table::get)
        .filter(Objects::nonNull)
        .filter(cell -> now - cell.seenAt < RETENTION_MICROS)
        .map(cell -> new ClientCount(cell.client, cell.label, cell.count.sum()))
        .sorted(Comparator.comparingLong(ClientCount::count).reversed())
        .limit(howMany)
        .toList();
  }
}
