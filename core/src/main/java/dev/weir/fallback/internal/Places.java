package dev.weir.fallback.internal;

import dev.weir.rate.Charges;
import dev.weir.rule.Limit;
import dev.weir.share.Shares;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.store.internal.Counters;
import dev.weir.store.internal.Refunds;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Counts the unused tickets of each address in a waiting room. Each is a permit in the store, which
 * comes back when the ticket is used, or by itself when the ticket lapses.
 */
final class Places {
  /** Enough for an office. */
  static final int MOST = 200;

  private final String rule;
  private final Duration longestLife;

  /** Used again where it can be, since a shared store remembers a refusal by its counter. */
  private volatile Counter last;

  Places(String rule, Duration longestLife) {
    this.rule = rule;
    this.longestLife = longestLife;
    last = counter();
  }

  Counter counter() {
    return counter(MOST);
  }

  private Counter counter(int most) {
    return Counters.hidden(rule, "places", Limit.of(most, longestLife));
  }

  /**
   * Asks for a place that lasts so long, within the address's share of so many free ones. Parallel
   * requests all see the same number free, so its share of all places is a bound too.
   */
  Charge charge(String address, long free, long all, long micros) {
    long ofAll = Math.min(MOST, Math.max(1, Shares.mostToTake(0, all)));
    int most = 0;
    while (most < ofAll && Shares.isWithinShare(most, 1, free)) {
      most++;
    }
    return new Charge(lasting(most, micros), address, 1);
  }

  /** The places that must stay free when one more is taken beside so many. */
  static int toLeaveFree(long held) {
    int free = 0;
    while (!Shares.isWithinShare(Math.min(held, MOST - 1), 1, free + 1L)) {
      free++;
    }
    return free;
  }

  /** Makes a place last so long, if others have come between it and its turn. */
  Charge prolong(Charge place, long micros, Store store) {
    if (place.lastExpiry() - place.at() >= micros - WaitingRoom.JITTER_MICROS) {
      return place;
    }
    var longer = new Charge(lasting(2 * MOST, micros), place.client(), 1);
    if (!store.charge(longer)) {
      return place;
    }
    store.refund(place);
    return longer;
  }

  /** Gives back the place that would have ended then, by the store's clock. */
  void giveBack(String address, long end, Store store) {
    Charge usage = Refunds.read(store, last, address);
    var receipt = new Charge(usage.counter(), address, 1);
    receipt.reportWindow(usage.at(), true, usage.used(), end, usage.at());
    store.refund(receipt);
  }

  private Counter lasting(int most, long micros) {
    long life = TimeUnit.SECONDS.toMicros(Charges.seconds(micros));
    Counter counter = last;
    if (counter.limit().count() != most || counter.life() != life) {
      counter = counter(most).lasting(life);
      last = counter;
    }
    return counter;
  }
}
