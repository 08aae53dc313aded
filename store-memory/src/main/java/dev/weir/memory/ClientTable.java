package dev.weir.memory;

import com.github.benmanes.caffeine.cache.Cache;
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

  private final Cache<String, Meter> meters = Caffeine.newBuilder().executor(Runnable::run).build();
  private final String rule;
  private final boolean isFixed;
  private final MemoryBudget room;
  private final Time time;
  private final AtomicLong bytes = new AtomicLong();
  private final ThrottledLog turnedAway = new ThrottledLog();

  private final ReentrantLock admission = new ReentrantLock();
  private final Evictor evictor = new Evictor(this);
  private volatile List<Counter> counters = List.of();

  ClientTable(Counter counter, MemoryBudget room, Time time) {
    this.rule = counter.rule();
    this.isFixed = counter.isFixed();
    this.room = room;
    this.time = time;
    room.addTable();
  }

  /** Takes the counters that the rules now have for this table: one for each plan. */
  void use(List<Counter> counters) {
    this.counters = counters;
  }

  /**
   * What now stands for the counter of a client's last charge. A refusal writes nothing, so a meter
   * does not learn that its limit has been lowered, nor does it know its plan. So once that limit
   * is gone, this is the narrowest, which spares the most clients.
   */
  Counter inForce(Counter charged) {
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
    return meters.getIfPresent(client);
  }

  long size() {
    return meters.estimatedSize();
  }

  Iterator<Map.Entry<String, Meter>> entries() {
    return meters.asMap().entrySet().iterator();
  }

  /** The time that this table's meters go by. */
  long now(long steady) {
    return isFixed ? time.epoch(steady) : steady;
  }

  /** The client's meter, made if need be; null if there is no room and nobody to forget. */
  @Nullable Meter admit(Charge charge, long steady) {
    admission.lock();
    try {
      Meter meter = get(charge.client());
      if (meter != null) {
        return meter;
      }
      if (room.isFull(size(), bytes.get()) && evictor.forgetOne(steady) == 0) {
        turnedAway.sampled(
            count -> tooMany("has turned away " + count + " newcomers, as all are exhausted"));
        return null;
      }
      meter = Meter.empty(charge.counter());
      spend(weigh(charge.client(), meter));
      meters.put(charge.client(), meter);
      evictor.admitted(charge.client());
      return meter;
    } finally {
      admission.unlock();
    }
  }

  /** Accounts for a meter that has grown, and frees as much if the table is over its budget. */
  void grew(int grown, long steady) {
    spend(grown);
    if (room.isOverBudget(bytes.get())) {
      admission.lock();
      try {
        for (long owed = grown, freed = 1; owed > 0 && freed > 0; owed -= freed) {
          freed = evictor.forgetOne(steady);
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
    meters.asMap().remove(client, meter);
    long weight = weigh(client, meter);
    spend(-weight);
    return weight;
  }

  private void spend(long change) {
    bytes.addAndGet(change);
    room.spend(change);
  }

  private static long weigh(String client, Meter meter) {
    return (long) ENTRY_BYTES + client.length() + meter.bytes();
  }

  String tooMany(String what) {
    return "Weir's rule \""
        + rule
        + "\" has too many clients, and "
        + what
        + ". Raise max-keys or the heap.";
  }
}
