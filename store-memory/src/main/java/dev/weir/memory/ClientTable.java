package dev.weir.memory;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.weir.spi.ThrottledLog;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Meter;
import dev.weir.store.Time;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The clients of one counter. Caffeine's own eviction is off: it goes by how often a key is seen,
 * and would let a flood free an exhausted client.
 */
final class ClientTable {
  /** The map's node and slot, and a string without its characters. */
  private static final int ENTRY_BYTES = 88;

  /** The {@linkplain Counter#id() id} of the table's counters. */
  final String id;

  private final Map<String, Meter> meters =
      Caffeine.newBuilder().executor(Runnable::run).<String, Meter>build().asMap();
  private final String rule;
  private final boolean isFixed;
  private final MemoryBudget budget;
  private final Time time;
  private final AtomicLong bytes = new AtomicLong();
  private final ThrottledLog turnedAway = new ThrottledLog();

  private final ReentrantLock admission = new ReentrantLock();
  private final Evictor evictor = new Evictor(this);
  private volatile List<Counter> counters = List.of();
  private volatile boolean isInRules;
  private volatile boolean isClosed;

  ClientTable(Counter counter, MemoryBudget budget, Time time) {
    this.id = counter.id();
    this.rule = counter.rule();
    this.isFixed = counter.isFixed();
    this.budget = budget;
    this.time = time;
    budget.addTable();
  }

  /** Takes the counters that the rules now have for this table: one for each plan. */
  ClientTable use(List<Counter> counters) {
    this.counters = counters;
    isInRules = true;
    return this;
  }

  /** The rules no longer name this table. A Java caller that holds a removed rule still uses it. */
  void retire() {
    isInRules = false;
  }

  /** Closes the table for good if it is empty and no rule names it, and says whether it did. */
  boolean closeIfUnused() {
    if (isInRules || !admission.tryLock()) {
      return false;
    }
    try {
      if (meters.isEmpty()) {
        isClosed = true;
        budget.removeTable();
      }
      return isClosed;
    } finally {
      admission.unlock();
    }
  }

  boolean isClosed() {
    return isClosed;
  }

  /**
   * The counter by which to judge whether a client is exhausted, given that of its last charge. A
   * refusal writes nothing, so a meter does not learn that its limit has been lowered, nor does it
   * know its plan. If the rules no longer have that limit, this is their smallest, under which the
   * most clients count as exhausted and are kept.
   */
  Counter currentCounter(Counter charged) {
    Counter narrowest = charged;
    for (Counter counter : counters) {
      long capacity = counter.limit().capacity();
      if (capacity == charged.limit().capacity()) {
        return counter;
      }
      if (capacity > 0 && capacity < narrowest.limit().capacity()) {
        narrowest = counter;
      }
    }
    return charged.isHidden() ? charged : narrowest;
  }

  @Nullable Meter get(String client) {
    return meters.get(client);
  }

  long size() {
    return meters.size();
  }

  Iterator<Map.Entry<String, Meter>> entries() {
    return meters.entrySet().iterator();
  }

  /** The time for this table's meters: the wall clock for fixed windows, else the steady one. */
  long now(long steady) {
    return isFixed ? time.epoch(steady) : steady;
  }

  /**
   * The client's meter, made if need be; null if the table is closed, or full of exhausted clients.
   */
  @Nullable Meter admit(Charge charge, long steady) {
    admission.lock();
    try {
      Meter meter = get(charge.client());
      if (meter != null || isClosed) {
        return meter;
      }
      if (budget.isFull(size(), bytes.get()) && evictor.evictOne(steady) == 0) {
        turnedAway.sampled(
            count ->
                tooManyClients("has turned away " + count + " newcomers, as all are exhausted"));
        return null;
      }
      meter = Meter.empty(charge.counter());
      addBytes(bytesOf(charge.client(), meter));
      meters.put(charge.client(), meter);
      evictor.admitted(charge.client());
      return meter;
    } finally {
      admission.unlock();
    }
  }

  /** Accounts for a meter that has grown, and frees as much if the table is over its budget. */
  void grew(int grown, long steady) {
    if (grown == 0) {
      return;
    }
    addBytes(grown);
    if (budget.isOverBudget(bytes.get())) {
      admission.lock();
      try {
        for (long owed = grown, freed = 1; owed > 0 && freed > 0; owed -= freed) {
          freed = evictor.evictOne(steady);
        }
      } finally {
        admission.unlock();
      }
    }
  }

  /** Removes a meter, unless it has changed since {@code version}. Returns the bytes freed. */
  long remove(String client, Meter meter, int version) {
    // The meter stays locked for good, so that a thread that still holds it looks again.
    if (!meter.tryLock(version)) {
      return 0;
    }
    meters.remove(client, meter);
    long freed = bytesOf(client, meter);
    addBytes(-freed);
    return freed;
  }

  private void addBytes(long change) {
    bytes.addAndGet(change);
    budget.addBytes(change);
  }

  private static long bytesOf(String client, Meter meter) {
    return (long) ENTRY_BYTES + client.length() + meter.bytes();
  }

  String tooManyClients(String what) {
    return "Weir's rule \""
        + rule
        + "\" has too many clients, and "
        + what
        + ". Raise max-keys or the heap.";
  }
}
