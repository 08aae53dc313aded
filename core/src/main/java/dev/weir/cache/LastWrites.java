package dev.weir.cache;

import dev.weir.store.StoreException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongSupplier;

/** When URLs were last written to, and entries withdrawn, as the shared store said a moment ago. */
final class LastWrites {
  private static final int SLOTS = 512;

  /** A store that hangs would otherwise hold up every replay, just when they matter. */
  private static final long REST_MICROS = 2_000_000;

  private record Answer(String url, long askedAt, long written) {}

  private final AtomicReferenceArray<Answer> answers = new AtomicReferenceArray<>(SLOTS);
  private final long micros;
  private volatile long restsUntil = Long.MIN_VALUE;

  /** An answer is believed for so long. */
  LastWrites(long micros) {
    this.micros = micros;
  }

  /** The time since the epoch; 0 if there was no write, or if the store does not say. */
  long of(String url, long now, LongSupplier ask) {
    int slot = url.hashCode() & (SLOTS - 1);
    Answer known = answers.get(slot);
    boolean isKnown = known != null && known.url.equals(url);
    long last = isKnown ? known.written : 0;
    if (now < restsUntil || (isKnown && Math.abs(now - known.askedAt) < micros)) {
      return last;
    }
    try {
      long written = ask.getAsLong();
      answers.set(slot, new Answer(url, now, written));
      return written;
    } catch (StoreException e) { // The store has logged it.
      restsUntil = now + REST_MICROS;
      return last;
    }
  }
}
