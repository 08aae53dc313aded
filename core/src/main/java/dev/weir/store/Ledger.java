package dev.weir.store;

import java.util.Arrays;

/**
 * A sliding or fixed window: a list of entries, oldest first, each saying how many permits come
 * back at one time. Permits with the same expiry share an entry.
 *
 * <p>The total, the oldest expiry and the whole newest entry are fields, so most decisions read and
 * write nothing else. The older entries are packed into a ring of bytes, each as its count and the
 * gap from its expiry to the next. A number takes seven bits to a byte, and as many bytes as it
 * needs. Above 60 permits the gap is most often one {@linkplain Counter#grain() grain}, which the
 * count's two low bits can say by themselves, so a busy client's entry is a single byte.
 */
final class Ledger extends Meter {
  private static final int OWN_BYTES = 64;
  private static final int ARRAY_HEADER = 16;
  private static final int SMALLEST_RING = 8;
  private static final byte[] NO_RING = {};
  private static final long EMPTY = Long.MIN_VALUE;

  // The low bits of an entry's count say how its gap is written.
  private static final int GAP_BITS = 2;
  private static final int ONE_GRAIN = 0;
  private static final int GRAINS_FOLLOW = 1;
  private static final int MICROS_FOLLOW = 2;

  private long total;
  private long oldestExpiry = EMPTY;
  private long newestExpiry = EMPTY;
  private long newestCount;

  /** All entries but the newest, in {@code size} bytes from {@code head}. A power of two long. */
  private byte[] ring = NO_RING;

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
    if (next <= now) {
      Cursor live = firstLive(now);
      used -= live.permitsBefore;
      next = live.expiry;
    }
    long lacking = used + charge.cost() - charge.capacity();
    // Every entry holds a permit, so the first one answers the usual refusal.
    if (lacking > 1 && charge.couldFit()) {
      next = expiryOfPermit(total - used + lacking);
    }
    charge.reportWindow(now, false, used, newestExpiry, next);
    return charge.fits();
  }

  private Cursor firstLive(long now) {
    var cursor = new Cursor();
    while (cursor.expiry <= now && cursor.hasNext()) {
      cursor.next();
    }
    return cursor;
  }

  /** When the n-th oldest permit comes back, counting from 1. */
  private long expiryOfPermit(long n) {
    for (var cursor = new Cursor(); cursor.hasNext(); ) {
      long expiry = cursor.expiry;
      cursor.next();
      if (cursor.permitsBefore >= n) {
        return expiry;
      }
    }
    return newestExpiry;
  }

  @Override
  int add(Charge charge) {
    long now = charge.at();
    long expiry = counter().expiry(now);
    int grown = expiry == newestExpiry && oldestExpiry > now ? 0 : advance(now, expiry);
    newestCount += charge.cost();
    total += charge.cost();
    charge.reportWindow(now, true, total, newestExpiry, oldestExpiry);
    return grown;
  }

  /** Drops what has expired, readies the entry for new permits, and returns the bytes grown. */
  private int advance(long now, long expiry) {
    int before = bytes();
    if (newestExpiry <= now) {
      clear();
    } else if (oldestExpiry <= now) {
      Cursor live = firstLive(now);
      total -= live.permitsBefore;
      oldestExpiry = live.expiry;
      head = (short) live.position;
      size = (short) (live.end - live.position);
    }
    if (newestExpiry > expiry) { // rounded up by another grain, or set before the clock went back
      rewind(counter(), now);
    } else {
      append(expiry, 0);
    }
    return bytes() - before;
  }

  /** The ring's gaps are in the counter's grain, so another grain needs them written again. */
  @Override
  void setCounter(Counter next) {
    long[] entries = next.grain() == counter().grain() ? null : save();
    super.setCounter(next);
    if (entries != null) {
      load(entries);
    }
  }

  @Override
  void subtract(Charge receipt, long now) {
    if (receipt.lastExpiry() == newestExpiry && receipt.cost() < newestCount) {
      newestCount -= receipt.cost();
      total -= receipt.cost();
      return;
    }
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
      long latest = counter.expiry(now);
      long[] entries = save();
      for (int i = 0; i < entries.length; i += 2) {
        entries[i] = Math.min(entries[i], latest);
      }
      load(entries);
    }
  }

  @Override
  public long idleAt() {
    return newestExpiry;
  }

  @Override
  public int bytes() {
    return OWN_BYTES + (ring == NO_RING ? 0 : ARRAY_HEADER + ring.length);
  }

  /** Each entry as its expiry and its count. */
  @Override
  public long[] save() {
    long[] entries = new long[total == 0 ? 0 : 2 * (size + 1)]; // An entry takes a byte or more.
    int length = 0;
    for (var cursor = new Cursor(); length < entries.length; ) {
      entries[length++] = cursor.expiry;
      if (!cursor.hasNext()) {
        entries[length++] = newestCount;
        break;
      }
      entries[length++] = cursor.next();
    }
    return length == entries.length ? entries : Arrays.copyOf(entries, length);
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

  private void append(long expiry, long count) {
    if (total == 0) {
      oldestExpiry = expiry;
    } else if (expiry != newestExpiry) {
      writeEntry(newestCount, expiry - newestExpiry);
      newestCount = 0;
    }
    newestExpiry = expiry;
    newestCount += count;
    total += count;
  }

  private void writeEntry(long count, long gap) {
    long grain = counter().grain();
    if (gap == grain) {
      writeNumber(count << GAP_BITS | ONE_GRAIN);
    } else {
      boolean isInGrains = grain > 1 && gap % grain == 0;
      writeNumber(count << GAP_BITS | (isInGrains ? GRAINS_FOLLOW : MICROS_FOLLOW));
      writeNumber(isInGrains ? gap / grain : gap);
    }
  }

  /** Low bits first. A byte's sign says that another follows. */
  private void writeNumber(long number) {
    long rest = number;
    do {
      if (size == ring.length) {
        grow();
      }
      ring[(head + size++) & (ring.length - 1)] = (byte) (rest >>> 7 == 0 ? rest : rest | 0x80);
      rest >>>= 7;
    } while (rest != 0);
  }

  private void grow() {
    var larger = new byte[Math.max(SMALLEST_RING, 2 * size)];
    for (int i = 0; i < size; i++) {
      larger[i] = ring[(head + i) & (size - 1)];
    }
    ring = larger;
    head = 0;
  }

  /**
   * Walks the entries from the oldest. A read may race with a change, so this keeps to the array
   * that it began with, and ends whatever the bytes say.
   */
  private final class Cursor {
    private final byte[] bytes = ring;
    int position = head;
    final int end = position + Math.min(size, bytes.length);
    long expiry = oldestExpiry;
    long permitsBefore;

    /** False at the newest entry. */
    boolean hasNext() {
      return position < end;
    }

    /** Moves on, and returns the count of the entry that it leaves. */
    long next() {
      long first = readNumber();
      long count = first >>> GAP_BITS;
      long kind = first - (count << GAP_BITS);
      long gap = kind == ONE_GRAIN ? 1 : readNumber();
      expiry += kind == MICROS_FOLLOW ? gap : gap * counter().grain();
      permitsBefore += count;
      return count;
    }

    private long readNumber() {
      long number = 0;
      for (int shift = 0, last = -1; last < 0 && position < end; shift += 7) {
        last = bytes[position++ & (bytes.length - 1)];
        number |= (last & 0x7fL) << shift;
      }
      return number;
    }
  }
}
