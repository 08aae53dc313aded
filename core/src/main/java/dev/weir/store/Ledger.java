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
  private static final int LONGEST_NUMBER = 10;
  private static final byte[] NO_RING = {};
  private static final long EMPTY = Long.MIN_VALUE;

  // The low bits of an entry's count say how its gap is written.
  private static final int GAP_BITS = 2;
  private static final int GAP_MASK = (1 << GAP_BITS) - 1;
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
    int entry = head;
    int end = entry + size;
    for (; next <= now && entry < end; entry = entryAfter(entry)) {
      used -= count(entry);
      next += gap(entry);
    }
    long lacking = used + charge.cost() - charge.capacity();
    // Every entry holds a permit, so the first one answers the usual refusal.
    if (lacking > 1 && charge.couldFit()) {
      for (; entry < end && lacking > count(entry); entry = entryAfter(entry)) {
        lacking -= count(entry);
        next += gap(entry);
      }
    }
    charge.reportWindow(now, false, used, newestExpiry, next);
    return charge.fits();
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
    } else {
      while (oldestExpiry <= now) {
        dropOldest();
      }
    }
    if (newestExpiry > expiry) { // rounded up by another grain, or set before the clock went back
      rewind(counter(), now);
    } else {
      append(expiry, 0);
    }
    return bytes() - before;
  }

  private void dropOldest() {
    total -= count(head);
    oldestExpiry += gap(head);
    int next = entryAfter(head);
    size = (short) (size - (next - head));
    head = (short) (next & (ring.length - 1));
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
    if (total == 0) {
      return new long[0];
    }
    long[] entries = new long[2 * (size + 1)]; // An entry takes a byte or more.
    int length = 0;
    entries[length++] = oldestExpiry;
    for (int entry = head; entry < head + size; entry = entryAfter(entry), length += 2) {
      entries[length] = count(entry);
      entries[length + 1] = entries[length - 1] + gap(entry);
    }
    entries[length++] = newestCount;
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

  // An entry is known by the position of its first byte.

  private long count(int entry) {
    return number(entry) >>> GAP_BITS;
  }

  /** The microseconds from the entry's expiry to the next one's. */
  private long gap(int entry) {
    int kind = byteAt(entry) & GAP_MASK;
    long gap = kind == ONE_GRAIN ? 1 : number(numberAfter(entry));
    return kind == MICROS_FOLLOW ? gap : gap * counter().grain();
  }

  private int entryAfter(int entry) {
    int afterCount = numberAfter(entry);
    return (byteAt(entry) & GAP_MASK) == ONE_GRAIN ? afterCount : numberAfter(afterCount);
  }

  private long number(int position) {
    long number = 0;
    for (int i = numberAfter(position) - 1; i >= position; i--) {
      number = number << 7 | (byteAt(i) & 0x7f);
    }
    return number;
  }

  /** A read may race with a change, so this ends whatever the bytes say. */
  private int numberAfter(int position) {
    int last = position;
    while (byteAt(last) < 0 && last - position < LONGEST_NUMBER) {
      last++;
    }
    return last + 1;
  }

  private int byteAt(int position) {
    byte[] bytes = ring;
    return bytes.length == 0 ? 0 : bytes[position & (bytes.length - 1)];
  }
}
