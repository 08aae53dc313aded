package dev.weir.memory;

import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Says when a table is full: at {@code max-keys} clients, or else by a budget of bytes. A table may
 * use what others leave of the budget, and always has room up to its own share.
 */
final class MemoryBudget {
  private final OptionalLong maxKeys;
  private final long maxBytes;
  private final AtomicLong usedBytes = new AtomicLong();
  private final AtomicInteger tables = new AtomicInteger();

  MemoryBudget(OptionalLong maxKeys, long maxBytes) {
    this.maxKeys = maxKeys;
    this.maxBytes = maxBytes;
  }

  void addTable() {
    tables.incrementAndGet();
  }

  void removeTable() {
    tables.decrementAndGet();
  }

  void addBytes(long bytes) {
    usedBytes.addAndGet(bytes);
  }

  boolean isFull(long clients, long bytes) {
    return maxKeys.isPresent() ? clients >= maxKeys.getAsLong() : isOverBudget(bytes);
  }

  boolean isOverBudget(long bytes) {
    // If one table takes all n shares and each other then takes its own, the budget is just spent.
    int n = Math.max(1, tables.get());
    long share = maxBytes / (2L * n - 1);
    return maxKeys.isEmpty() && bytes >= share && usedBytes.get() >= share * n;
  }
}
