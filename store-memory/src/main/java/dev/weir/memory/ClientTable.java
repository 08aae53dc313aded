package dev.weir.memory;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Meter;
import dev.weir.store.Time;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The clients of one counter. Caffeine's own eviction is off: it goes by how often a key is seen,
 * and would let a flood free an exhausted client.
 */
final class ClientTable {
  /** The map's node and slot, and a string without its characters. */
  private static final int ENTRY_BYTES = 88;

  private static final Charge[] NONE = {};

  /** The {@linkplain Counter#id() id} of the table's counters. */
  final String id;

  private final Map<String, Meter> meters =
      Caffeine.newBuilder().executor(Runnable::run).<String, Meter>build().asMap();
  private final boolean isFixed;
  private final MemoryBudget budget;
  private final Time time;
  private final AtomicLong bytes = new AtomicLong();

  private final ReentrantLock admission = new ReentrantLock();
  private final Owners owners;
  private final TableRoom room;
  private Charge[] admitting = NONE;
  private volatile List<Counter> counters = List.of();
  private volatile boolean isInRules;
  private volatile boolean isClosed;

  ClientTable(Counter counter, MemoryBudget budget, Time time) {
    this.id = counter.id();
    this.isFixed = counter.isFixed();
    this.budget = budget;
    this.time = time;
    this.owners = new Owners(budget);
    this.room = new TableRoom(this, counter.rule(), owners, budget);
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
        budget.remove(this);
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

  long bytes() {
    return bytes.get();
  }

  /** What the address with the most clients here holds. */
  long mostOfOneAddress() {
    return owners.most();
  }

  Iterator<Map.Entry<String, Meter>> entries() {
    return meters.entrySet().iterator();
  }

  /** The time for this table's meters: the wall clock for fixed windows, else the steady one. */
  long now(long steady) {
    return isFixed ? time.epoch(steady) : steady;
  }

  /**
   * The client's meter, made if need be. It is null if the table is closed, or has no room, which
   * is then reported to the charge.
   *
   * @param request all charges that are taken together with this one
   */
  @Nullable Meter admit(Charge charge, Charge[] request, long steady) {
    String client = charge.client();
    Meter fresh = Meter.empty(charge.counter());
    long size = bytesOf(client, fresh);
    // Before the lock, as no thread may hold those of two tables.
    boolean tookBack = !room.isHeavy(charge.address()) && budget.takeBackFor(this, size, steady);
    admission.lock();
    try {
      admitting = request;
      Meter known = get(client);
      if (known != null || isClosed) {
        return known;
      }
      if (!tookBack && !room.makeFor(charge, size, steady)) {
        return null;
      }
      addBytes(size + owners.add(client, charge.address(), size));
      meters.put(client, fresh);
      room.admitted(client);
      return fresh;
    } finally {
      admitting = NONE;
      admission.unlock();
    }
  }

  /**
   * Whether the request that room is being made for needs this client too. If its keys displaced
   * each other, it would never have them all. Called under the table's lock.
   */
  boolean isNeeded(String client) {
    for (Charge charge : admitting) {
      if (charge.client().equals(client) && charge.counter().id().equals(id)) {
        return true;
      }
    }
    return false;
  }

  /** Accounts for a meter that has grown, and frees as much if there was no room for that. */
  void grew(String client, int grown, long steady) {
    if (grown != 0) {
      addBytes(grown);
      if (budget.isOfBytes()) {
        makeUpFor(owners.grew(client, grown), grown, steady);
      }
    }
  }

  private void makeUpFor(@Nullable String address, int grown, long steady) {
    if (address != null && room.isHeavyBeyondShare(address, 0)) {
      locked(() -> room.forgetOwn(address, grown, steady));
    } else if (budget.isFull(this) && !budget.takeBackFor(this, grown, steady)) {
      forget(grown, steady);
    }
  }

  /** Forgets clients of so many bytes, as far as it can, and says whether there were any. */
  boolean forget(long size, long steady) {
    return locked(() -> room.forgetAny(size, steady));
  }

  private boolean locked(BooleanSupplier forgetting) {
    admission.lock();
    try {
      return forgetting.getAsBoolean();
    } finally {
      admission.unlock();
    }
  }

  /** Removes a meter, unless it has changed since {@code version}. Returns the bytes freed. */
  long remove(String client, Meter meter, int version) {
    // The meter stays locked for good, so that a thread that still holds it looks again.
    if (!meter.tryLock(version)) {
      return 0;
    }
    long freed = bytesOf(client, meter);
    addBytes(-freed - owners.remove(client, freed));
    meters.remove(client, meter); // Last, as the client can then be admitted again.
    return freed;
  }

  private void addBytes(long change) {
    long after = bytes.addAndGet(change);
    budget.resized(this, Math.max(after, after - change));
  }

  private static long bytesOf(String client, Meter meter) {
    return (long) ENTRY_BYTES + client.length() + meter.bytes();
  }
}
