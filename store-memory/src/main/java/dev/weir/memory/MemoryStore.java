package dev.weir.memory;

import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Meter;
import dev.weir.store.Store;
import dev.weir.store.Time;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Counts in this process. A decision notes each meter's version, reads the clock and the meters,
 * and then either finds the versions unchanged (a refusal, which writes nothing) or locks them (a
 * charge). Since the clock is read after the versions, a meter never sees time run backwards.
 */
final class MemoryStore implements Store {
  private static final int SPINNING_ATTEMPTS = 4;

  private enum Outcome {
    TAKEN,
    REFUSED,
    AGAIN
  }

  private final ConcurrentHashMap<String, ClientTable> tables = new ConcurrentHashMap<>();
  private final Sweeper sweeper = new Sweeper(tables.values());
  private final MemoryBudget room;
  private final Time time;

  MemoryStore(MemoryBudget room, Time time) {
    this.room = room;
    this.time = time;
  }

  @Override
  public void prepare(List<Counter> counters) {
    counters.stream().collect(Collectors.groupingBy(this::table)).forEach(ClientTable::use);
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
    ClientTable table = table(counter);
    return charge -> {
      if (!decideKnown(table, charge)) {
        chargeAll(charge);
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
    if (!read(table, meter, charge, steady)) {
      return !meter.isAhead(charge.counter(), charge.at()) && meter.isUnchanged(version);
    }
    if (!meter.tryLock(version)) {
      backOff(0);
      return false;
    }
    int grown = takeAndUnlock(meter, charge);
    if (grown > 0) {
      table.grew(grown, steady);
    }
    return true;
  }

  private boolean chargeAll(Charge... charges) {
    for (int attempt = 1; ; attempt++) {
      Outcome outcome = attempt(charges);
      if (outcome != Outcome.AGAIN) {
        return outcome == Outcome.TAKEN;
      }
      backOff(attempt);
    }
  }

  /** One charge's meter, as it was when an attempt began. */
  private final class Seen {
    final Charge charge;
    final ClientTable table;
    final boolean isNew;
    final int version;
    Meter meter;
    int grown;

    Seen(Charge charge) {
      this.charge = charge;
      table = table(charge.counter());
      Meter known = table.get(charge.client());
      isNew = known == null;
      meter = known == null ? Meter.empty(charge.counter()) : known;
      version = meter.version();
    }
  }

  private Outcome attempt(Charge[] charges) {
    var all = new Seen[charges.length];
    for (int i = 0; i < all.length; i++) {
      all[i] = new Seen(charges[i]);
    }
    long steady = time.steady();
    boolean fit = true;
    for (Seen seen : all) {
      fit &= read(seen.table, seen.meter, seen.charge, steady);
    }
    if (!fit) {
      return refuse(all);
    }
    return admitNewcomers(all, steady) ? take(all, steady) : Outcome.REFUSED;
  }

  private static Outcome refuse(Seen[] all) {
    for (Seen seen : all) {
      Counter counter = seen.charge.counter();
      if (seen.meter.isAhead(counter, seen.charge.at()) && seen.meter.tryLock(seen.version)) {
        seen.meter.rewind(counter, seen.charge.at());
        seen.meter.unlock();
      }
      if (!seen.meter.isUnchanged(seen.version)) {
        return Outcome.AGAIN;
      }
    }
    return Outcome.REFUSED;
  }

  private boolean admitNewcomers(Seen[] all, long steady) {
    if (anyIsNew(all)) {
      sweeper.step(steady);
    }
    for (Seen seen : all) {
      if (seen.isNew && seen.charge.cost() > 0) {
        // If another thread has made and charged one meanwhile, its version will differ.
        Meter admitted = seen.table.admit(seen.charge, steady);
        if (admitted == null) {
          seen.charge.reportUnavailable();
          return false;
        }
        seen.meter = admitted;
      }
    }
    return true;
  }

  private static boolean anyIsNew(Seen[] all) {
    for (Seen seen : all) {
      if (seen.isNew && seen.charge.cost() > 0) {
        return true;
      }
    }
    return false;
  }

  private static Outcome take(Seen[] all, long steady) {
    for (int locked = 0; locked < all.length; locked++) {
      if (!all[locked].meter.tryLock(all[locked].version)) {
        while (locked > 0) {
          all[--locked].meter.unlock();
        }
        return Outcome.AGAIN;
      }
    }
    for (Seen seen : all) {
      seen.grown = takeAndUnlock(seen.meter, seen.charge);
    }
    for (Seen seen : all) {
      if (seen.grown > 0) {
        seen.table.grew(seen.grown, steady);
      }
    }
    return Outcome.TAKEN;
  }

  @Override
  public void refund(Charge... receipts) {
    for (Charge receipt : receipts) {
      var seen = new Seen(receipt);
      for (int attempt = 0; !seen.meter.tryLock(seen.version); attempt++) {
        backOff(attempt);
        seen = new Seen(receipt);
      }
      try {
        long steady = time.steady();
        seen.meter.refund(receipt, seen.table.now(steady));
        receipt.reportEpoch(time.epoch(steady));
      } finally {
        seen.meter.unlock();
      }
    }
  }

  private boolean read(ClientTable table, Meter meter, Charge charge, long steady) {
    boolean fits = meter.read(charge, table.now(steady));
    charge.reportEpoch(charge.counter().isFixed() ? charge.at() : time.epoch(steady));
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
    return table != null
        ? table
        : tables.computeIfAbsent(counter.id(), id -> new ClientTable(counter, room, time));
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
