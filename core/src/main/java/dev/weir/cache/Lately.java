package dev.weir.cache;

import java.util.concurrent.atomic.AtomicReferenceArray;

/** The URLs that something was true of a moment ago. It has a fixed size, and may forget. */
final class Lately {
  private static final int SLOTS = 256;

  /** Holds hashes, since URLs are long. One that is mistaken for another waits a moment. */
  private record Mark(int hash, long at) {}

  private final AtomicReferenceArray<Mark> marks = new AtomicReferenceArray<>(SLOTS);
  private final long micros;

  Lately(long micros) {
    this.micros = micros;
  }

  void add(String url, long now) {
    marks.set(url.hashCode() & (SLOTS - 1), new Mark(url.hashCode(), now));
  }

  boolean has(String url, long now) {
    Mark mark = marks.get(url.hashCode() & (SLOTS - 1));
    return mark != null && mark.hash == url.hashCode() && Math.abs(now - mark.at) < micros;
  }
}
