package dev.weir.memory;

import dev.weir.share.Shares;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Says how much room a table has: {@code max-keys} clients, or else its part of a budget of bytes.
 * Amounts are in clients or in bytes accordingly.
 *
 * <p>Each table is sure of some bytes, and borrows more from a pool. Exhausted clients cannot be
 * forgotten, so a table borrows only its {@linkplain Shares share} of the pool. One that is refused
 * more takes it back from the table that has borrowed the most, as far as that can forget clients.
 */
final class MemoryBudget {
  /** With many tables, each is sure of a quarter of an equal part, and the rest is the pool. */
  private static final long PARTS_FOR_EACH_TABLE = 4;

  private final OptionalLong maxKeys;
  private final long maxBytes;
  private final Map<String, ClientTable> tables = new ConcurrentHashMap<>();
  private final Shares borrowed = new Shares();
  private volatile long sureBytes;
  private volatile long freeInPool;

  MemoryBudget(OptionalLong maxKeys, long maxBytes) {
    this.maxKeys = maxKeys;
    this.maxBytes = maxBytes;
  }

  boolean isOfBytes() {
    return maxKeys.isEmpty();
  }

  /** The amount of one client with so many bytes. */
  long amountOf(long bytes) {
    return isOfBytes() ? bytes : 1;
  }

  synchronized void add(ClientTable table) {
    tables.put(table.id, table);
    divide();
  }

  synchronized void remove(ClientTable table) {
    tables.remove(table.id, table);
    divide();
  }

  private void divide() {
    sureBytes = maxBytes / (1 + PARTS_FOR_EACH_TABLE * Math.max(0, tables.size() - 1));
    tables.values().forEach(this::account);
  }

  /** A table's bytes have changed, from or to {@code larger}. */
  void resized(ClientTable table, long larger) {
    if (isOfBytes() && larger > sureBytes) {
      account(table);
    }
  }

  private synchronized void account(ClientTable table) {
    long change = Math.max(0, table.bytes() - sureBytes) - borrowed.heldBy(table.id);
    if (change != 0) {
      borrowed.take(table.id, change);
    }
    freeInPool = maxBytes - sureBytes * tables.size() - borrowed.total();
  }

  long used(ClientTable table) {
    return isOfBytes() ? table.bytes() : table.size();
  }

  /**
   * What the table can still add. Its heaviest address does not count as borrowed here, or that
   * could shut the others out by filling further tables.
   */
  long free(ClientTable table) {
    return free(table, 0);
  }

  /** The same for a heavy address. All tables' heaviest have one share of the pool together. */
  long freeForHeavy(ClientTable table) {
    return free(table, tables.values().stream().mapToLong(ClientTable::mostOfOneAddress).sum());
  }

  private long free(ClientTable table, long leastHeld) {
    if (!isOfBytes()) {
      return Math.max(0, maxKeys.getAsLong() - table.size());
    }
    long beyondSure = table.bytes() - sureBytes;
    long held = Math.max(leastHeld, beyondSure - table.mostOfOneAddress());
    return Math.max(0, -beyondSure) + Shares.mostToTake(held, freeInPool);
  }

  boolean isFull(ClientTable table) {
    return free(table) == 0;
  }

  /** If the table is full, makes the largest borrower forget clients. Says whether that has. */
  boolean takeBackFor(ClientTable table, long bytes, long steady) {
    if (!isOfBytes() || !isFull(table)) {
      return false;
    }
    ClientTable borrower;
    synchronized (this) {
      String id = borrowed.toTakeFrom(table.id, bytes);
      borrower = id == null ? null : tables.get(id);
    }
    return borrower != null && borrower.forget(bytes, steady);
  }
}
