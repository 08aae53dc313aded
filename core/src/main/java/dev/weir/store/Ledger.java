package dev.weir.store;

import org.jspecify.annotations.Nullable;

/**
 * A sliding or fixed window: a run of (expiry, count), oldest first, in which equal expiries merge.
 * The ends of the run are fields, so that most decisions never touch the array.
 */
final class Ledger extends Meter {
  private static final int OWN_BYTES = 64;
  private static final int ARRAY_HEADER = 16;
  private static final long EMPTY = Long.MIN_VALUE;

  private long total;
  private long oldestExpiry = EMPTY;
  private long newestExpiry = EMPTY;
  private long newestCount;

  /** All entries but the newest, as a ring of pairs. Its length is a power of two. */
  private long @Nullable [] ring;

  private short head;
  private short size;

  Ledger(Counter counter) {
    super(counter);
  }

  @Override
  public boolean read(Charge charge, long now) {
    if (newestExpiry <= now) {
      charge.reportWindow(now, false, 0, now, now);
      return charge.fits();
    }
    long used = total;
    long next = oldestExpiry;
    int entry = 0;
    for (; next <= now && entry < size; next = expiry(++entry)) {
      used -= count(entry);
    }
    long lacking = used + charge.cost() - charge.capacity();
    // Every entry holds a permit, so the first one answers the usual refusal.
    if (lacking > 1 && charge.couldFit()) {
      for (lacking -= count(entry); lacking > 0 && entry < size; lacking -= count(entry)) {
        next = expiry(++entry);
      }
    }
    charge.reportWindow(now, false, used, newestExpiry, next);
    return charge.fits();
  }

  @Override
  int add(Charge charge) {
    long now = charge.at();
    long expiry = charge.counter().expiry(now);
    if (oldestExpiry <= now) {
      dropExpired(now);
    }
    if (newestExpiry > expiry) {
      rewind(charge.counter(), now);
      expiry = newestExpiry;
    }
    int grown = append(expiry, charge.cost());
    charge.reportWindow(now, true, total, expiry, oldestExpiry);
    return grown;
  }

  @Override
  void subtract(Charge receipt, long now) {
    long[] entries = save();
    for (int i = 0; i < entries.length; i += 2) {
      if (entries[i] == receipt.lastExpiry()) {
        entries[i + 1] -= Math.min(entries[i + 1], receipt.cost());
        load(entries);
        return;
      }
    }
  }

  @Override
  public boolean isAhead(Counter counter, long now) {
    return counter.isAhead(newestExpiry, now);
  }

  @Override
  public void rewind(Counter counter, long now) {
    if (isAhead(counter, now)) {
      clamp(counter.expiry(now));
    }
  }

  private void clamp(long latest) {
    long[] entries = save();
    for (int i = 0; i < entries.length; i += 2) {
      entries[i] = Math.min(entries[i], latest);
    }
    load(entries);
  }

  @Override
  public long idleAt() {
    return newestExpiry;
  }

  @Override
  public int bytes() {
    long[] pairs = ring;
    return OWN_BYTES + (pairs == null ? 0 : ARRAY_HEADER + Long.BYTES * pairs.length);
  }

  @Override
  public long[] save() {
    long[] entries = new long[total == 0 ? 0 : 2 * (size + 1)];
    for (int i = 0; i < entries.length; i += 2) {
      entries[i] = expiry(i / 2);
      entries[i + 1] = count(i / 2);
    }
    return entries;
  }

  @Override
  void load(long[] entries) {
    clear();
    for (int i = 0; i < entries.length; i += 2) {
      if (entries[i + 1] > 0) {
        append(entries[i], entries[i + 1]);
      }
    }
  }

  private void clear() {
    total = 0;
    newestCount = 0;
    oldestExpiry = EMPTY;
    newestExpiry = EMPTY;
    size = 0;
  }

  private void dropExpired(long now) {
    if (newestExpiry <= now) {
      clear();
      return;
    }
    while (oldestExpiry <= now) {
      total -= count(0);
      head++;
      size--;
      oldestExpiry = expiry(0);
    }
  }

  private int append(long expiry, long count) {
    int grown = 0;
    if (total == 0) {
      oldestExpiry = expiry;
    } else if (expiry != newestExpiry) {
      int before = bytes();
      long[] pairs = ringWithRoom();
      int slot = slot(pairs, size++);
      pairs[slot] = newestExpiry;
      pairs[slot + 1] = newestCount;
      newestCount = 0;
      grown = bytes() - before;
    }
    newestExpiry = expiry;
    newestCount += count;
    total += count;
    return grown;
  }

  private long[] ringWithRoom() {
    long[] pairs = ring;
    if (pairs == null || pairs.length == 2 * size) {
      pairs = new long[Math.max(4, 4 * size)];
      for (int entry = 0; entry < size; entry++) {
        pairs[2 * entry] = expiry(entry);
        pairs[2 * entry + 1] = count(entry);
      }
      ring = pairs;
      head = 0;
    }
    return pairs;
  }

  private long expiry(int entry) {
    long[] pairs = ring;
    return pairs == null || entry >= size ? newestExpiry : pairs[slot(pairs, entry)];
  }

  private long count(int entry) {
    long[] pairs = ring;
    return pairs == null || entry >= size ? newestCount : pairs[slot(pairs, entry) + 1];
  }

  // Masked by the array in hand, so that a racing read stays within bounds.
  private int slot(long[] pairs, int entry) {
    return (2 * (head + entry)) & (pairs.length - 1);
  }
}
