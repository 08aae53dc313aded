package dev.weir.memory;

import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Meter;
import dev.weir.store.Store;
import dev.weir.store.Time;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Counts in this process, with a table of clients for each counter and a meter for each client.
 *
 * <p>Locking is optimistic. A decision notes each meter's version, and then reads the clock and the
 * meters. A refusal writes nothing, and only checks that the versions are unchanged. An admission
 * locks the meters at those versions. Either starts again if another thread came between. Since the
 * clock is read after the versions, a meter never sees time run backwards.
 *
 * <p>A table that no rule names any longer is kept until its last meter has run out, so a rule that
 * is restored finds its usage again.
 */
final class MemoryStore implements Store {
  private static final int SPINNING_ATTEMPTS = 4;

  private enum Outcome {
    TAKEN,
    REFUSED,
    RETRY
  }

  private final ConcurrentHashMap<String, ClientTable> tables = new ConcurrentHashMap<>();
  private final Sweeper sweeper = new Sweeper(tables.values(), this::dropIfUnused);
  private final MemoryBudget budget;
  private final Time time;

  MemoryStore(MemoryBudget budget, Time time) {
    this.budget = budget;
    this.time = time;
  }

  @Override
  public void prepare(List<Counter> counters) {
    Map<String, List<Counter>> byId = counters.stream().collect(Collectors.groupingBy(Counter::id));
    byId.forEach(
        (id, own) ->
            tables.compute(id, (same, old) -> (old == null ? newTable(own.get(0)) : old).use(own)));
    for (ClientTable table : tables.values()) {
      if (!byId.containsKey(table.id)) {
        table.retire();
        dropIfUnused(table);
      }
    }
  }

  /** Under the map's lock for the id, so that {@link #prepare} never gets a closed table. */
  private void dropIfUnused(ClientTable table) {
    tables.computeIfPresent(table.id, (id, present) -> present.closeIfUnused() ? null : present);
  }

  @Override
  public boolean charge(Charge... charges) {
    if (charges.length == 1 && decideKnown(table(charges[0].counter()), charges[0])) {
      return charges[0].fits();
    }
    return chargeAll(charges);
  }

  @Override
  public Consumer<Charge> direct(Counter counter) {
    return new Consumer<>() {
      // Needs no lock: a table that has been dropped is empty, and so leads to a new look-up.
      private ClientTable table = table(counter);

      @Override
      public void accept(Charge charge) {
        if (!decideKnown(table, charge)) {
          chargeAll(charge);
          if (table.isClosed()) {
            table = table(counter);
          }
        }
      }
    };
  }

  /** The usual decision, without allocation; false for a newcomer or a collision. */
  private boolean decideKnown(ClientTable table, Charge charge) {
    Meter meter = table.get(charge.client());
    if (meter == null) {
      return false;
    }
    int version = meter.version();
    long steady = time.steady();
    if (!read(meter, charge, steady)) {
      return !meter.isAhead(charge.counter(), charge.at()) && meter.isUnchanged(version);
    }
    if (!meter.tryLock(version)) {
      backOff(0);
      return false;
    }
    table.grew(charge.client(), takeAndUnlock(meter, charge), steady);
    return true;
  }

  private boolean chargeAll(Charge... charges) {
    for (int attempt = 1; ; attempt++) {
      Outcome outcome = attempt(charges);
      if (outcome != Outcome.RETRY) {
        return outcome == Outcome.TAKEN;
      }
      backOff(attempt);
    }
  }

  /** One charge's meter, as it was when an attempt began. */
  private final class Snapshot {
    final Charge charge;
    final ClientTable table;
    final boolean isNew;
    final int version;
    Meter meter;
    int grown;

    Snapshot(Charge charge) {
      this.charge = charge;
      table = table(charge.counter());
      Meter known = table.get(charge.client());
      isNew = known == null;
      meter = known == null ? Meter.empty(charge.counter()) : known;
      version = meter.version();
    }
  }

  private Outcome attempt(Charge[] charges) {
    var all = new Snapshot[charges.length];
    for (int i = 0; i < all.length; i++) {
      all[i] = new Snapshot(charges[i]);
    }
    long steady = time.steady();
    boolean fit = true;
    for (Snapshot snapshot : all) {
      fit &= read(snapshot.meter, snapshot.charge, steady);
    }
    return fit ? admitAndTake(all, charges, steady) : refuse(all, steady);
  }

  private static Outcome refuse(Snapshot[] all, long steady) {
    for (Snapshot snapshot : all) {
      Counter counter = snapshot.charge.counter();
      if (snapshot.meter.isAhead(counter, snapshot.charge.at())
          && snapshot.meter.tryLock(snapshot.version)) {
        int before = snapshot.meter.bytes();
        snapshot.meter.rewind(counter, snapshot.charge.at());
        int grown = snapshot.meter.bytes() - before;
        snapshot.meter.unlock();
        snapshot.table.grew(snapshot.charge.client(), grown, steady);
      }
      if (!snapshot.meter.isUnchanged(snapshot.version)) {
        return Outcome.RETRY;
      }
    }
    return Outcome.REFUSED;
  }

  private Outcome admitAndTake(Snapshot[] all, Charge[] charges, long steady) {
    if (anyIsNew(all)) {
      sweeper.step(steady);
    }
    boolean hasRoom = true;
    for (Snapshot snapshot : all) {
      if (snapshot.isNew && snapshot.charge.cost() > 0) {
        // If another thread has made and charged one meanwhile, its version will differ.
        Meter admitted = snapshot.table.admit(snapshot.charge, charges, steady);
        if (admitted == null && snapshot.table.isClosed()) {
          return Outcome.RETRY;
        }
        if (admitted == null) {
          hasRoom = false; // The other tables are still asked, as one may have a longer wait.
        } else {
          snapshot.meter = admitted;
        }
      }
    }
    return hasRoom ? take(all, steady) : Outcome.REFUSED;
  }

  private static boolean anyIsNew(Snapshot[] all) {
    for (Snapshot snapshot : all) {
      if (snapshot.isNew && snapshot.charge.cost() > 0) {
        return true;
      }
    }
    return false;
  }

  private static Outcome take(Snapshot[] all, long steady) {
    for (int locked = 0; locked < all.length; locked++) {
      if (!all[locked].meter.tryLock(all[locked].version)) {
        while (locked > 0) {
          all[--locked].meter.unlock();
        }
        return Outcome.RETRY;
      }
    }
    for (Snapshot snapshot : all) {
      snapshot.grown = takeAndUnlock(snapshot.meter, snapshot.charge);
    }
    for (Snapshot snapshot : all) {
      snapshot.table.grew(snapshot.charge.client(), snapshot.grown, steady);
    }
    return Outcome.TAKEN;
  }

  @Override
  public void refund(Charge... receipts) {
    for (Charge receipt : receipts) {
      var snapshot = new Snapshot(receipt);
      for (int attempt = 0; !snapshot.meter.tryLock(snapshot.version); attempt++) {
        backOff(attempt);
        snapshot = new Snapshot(receipt);
      }
      long steady;
      try {
        steady = time.steady();
        int before = snapshot.meter.bytes();
        snapshot.meter.refund(receipt, snapshot.table.now(steady));
        receipt.reportEpoch(time.epoch(steady));
        snapshot.grown = snapshot.meter.bytes() - before;
      } finally {
        snapshot.meter.unlock();
      }
      snapshot.table.grew(receipt.client(), snapshot.grown, steady);
    }
  }

  private boolean read(Meter meter, Charge charge, long steady) {
    long epoch = time.epoch(steady);
    boolean fits = meter.read(charge, charge.counter().isFixed() ? epoch : steady);
    charge.reportEpoch(epoch);
    return fits;
  }

  private static int takeAndUnlock(Meter meter, Charge charge) {
    try {
      return meter.take(charge);
    } finally {
      meter.unlock();
    }
  }

  private ClientTable table(Counter counter) {
    ClientTable table = tables.get(counter.id());
    return table != null ? table : tables.computeIfAbsent(counter.id(), id -> newTable(counter));
  }

  private ClientTable newTable(Counter counter) {
    var table = new ClientTable(counter, budget, time);
    budget.add(table);
    return table;
  }

  /** Lets the winner of a collision get on: fighting over one cache line slows both threads. */
  private static void backOff(int attempt) {
    if (attempt >= SPINNING_ATTEMPTS) {
      LockSupport.parkNanos(1);
      return;
    }
    for (int spins = 16 << attempt; spins > 0; spins--) {
      Thread.onSpinWait();
    }
  }
}
