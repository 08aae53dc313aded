package dev.weir.memory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.weir.observe.Notice;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Meter;
import dev.weir.store.Time;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The clients of one counter, and who is forgotten when there are too many. Caffeine's own eviction
 * is off: it goes by how often a key is seen, and would let a flood free an exhausted client.
 */
final class Table {
  /** The map's node and slot, and a string without its characters. */
  private static final int ENTRY_BYTES = 88;

  private static final int FEWEST_CANDIDATES = 16;
  private static final int MOST_CANDIDATES = 1024;
  private static final long REST_MICROS = 10_000;

  private final Cache<String, Meter> meters = Caffeine.newBuilder().executor(Runnable::run).build();
  private final String rule;
  private final boolean isFixed;
  private final Room room;
  private final Time time;
  private final AtomicLong bytes = new AtomicLong();
  private final Notice forgotten = new Notice();
  private final Notice turnedAway = new Notice();

  private final ReentrantLock admission = new ReentrantLock();
  private Iterator<Map.Entry<String, Meter>> hand = Collections.emptyIterator();
  private long exhaustedInARow;
  private long restingSince = Long.MAX_VALUE;

  Table(Counter counter, Room room, Time time) {
    this.rule = counter.rule();
    this.isFixed = counter.isFixed();
    this.room = room;
    this.time = time;
    room.addTable();
  }

  @Nullable Meter get(String client) {
    return meters.getIfPresent(client);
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
      if (room.isFull(meters.estimatedSize(), bytes.get())
          && forgetOne(charge.cost(), steady) == 0) {
        turnedAway.sampled(
            count -> tooMany("has turned away " + count + " newcomers, as all are exhausted"));
        return null;
      }
      meter = Meter.empty(charge.counter());
      spend(weigh(charge.client(), meter));
      meters.put(charge.client(), meter);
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
          freed = forgetOne(1, steady);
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

  /** Forgets the least used of the next clients in turn. Returns the bytes freed. */
  private long forgetOne(long newcomersCost, long steady) {
    if (steady >= restingSince && steady - restingSince < REST_MICROS) {
      return 0;
    }
    while (true) {
      Candidate least = leastUsed(newcomersCost, now(steady));
      if (least == null) {
        if (exhaustedInARow >= meters.estimatedSize()) {
          restingSince = steady;
        }
        return 0;
      }
      long freed = remove(least.client, least.meter, least.version);
      if (freed > 0) {
        if (least.usage.used() > 0) {
          forgotten.sampled(count -> tooMany("has forgotten " + count + " that had permits left"));
        }
        return freed;
      }
      Thread.onSpinWait();
    }
  }

  private record Candidate(String client, Meter meter, int version, Charge usage) {
    double share() {
      return (double) usage.used() / (double) usage.capacity();
    }
  }

  /** Looks no further once it has one that has used as little as the newcomer will. */
  private @Nullable Candidate leastUsed(long newcomersCost, long now) {
    Candidate least = null;
    // Counted twice over, since a lap may begin in the middle of the last one.
    long most = Math.min(2 * meters.estimatedSize(), MOST_CANDIDATES);
    for (int seen = 1; seen <= most && (hand.hasNext() || newLap()); seen++) {
      Map.Entry<String, Meter> entry = hand.next();
      Meter meter = entry.getValue();
      var candidate = new Candidate(entry.getKey(), meter, meter.version(), meter.repeat());
      if (meter.read(candidate.usage, now) && get(candidate.client) == meter) {
        exhaustedInARow = 0;
        least = least == null || candidate.share() < least.share() ? candidate : least;
      } else {
        exhaustedInARow++;
      }
      if (least != null && least.usage.used() <= (seen < FEWEST_CANDIDATES ? 0 : newcomersCost)) {
        break;
      }
    }
    return least;
  }

  private boolean newLap() {
    hand = entries();
    return hand.hasNext();
  }

  private void spend(long change) {
    bytes.addAndGet(change);
    room.spend(change);
  }

  private static long weigh(String client, Meter meter) {
    return (long) ENTRY_BYTES + client.length() + meter.bytes();
  }

  private String tooMany(String what) {
    return "Weir's rule \""
        + rule
        + "\" has too many clients, and "
        + what
        + ". Raise max-keys or the heap.";
  }
}
