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
  private final long budget;
  private final AtomicLong spent = new AtomicLong();
  private final AtomicInteger tables = new AtomicInteger();

  MemoryBudget(OptionalLong maxKeys, long budget) {
    this.maxKeys = maxKeys;
    this.budget = budget;
  }

  void addTable() {
    tables.incrementAndGet();
  }

  void spend(long bytes) {
    spent.addAndGet(bytes);
  }

  boolean isFull(long clients, long bytes) {
    return maxKeys.isPresent() ? clients >= maxKeys.getAsLong() : isOverBudget(bytes);
  }

  boolean isOverBudget(long bytes) {
    // If one table takes all n shares and each other then takes its own, the budget is just spent.
    int n = tables.get();
    long share = budget / (2L * n - 1);
    return maxKeys.isEmpty() && bytes >= share && spent.get() >= share * n;
  }
}
