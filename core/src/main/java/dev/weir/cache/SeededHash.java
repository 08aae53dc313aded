package dev.weir.cache;

import java.util.concurrent.ThreadLocalRandom;

/** A quick hash for tables in memory. Unlike with a hash code, no client can work out its twins. */
final class SeededHash {
  private static final long SEED = ThreadLocalRandom.current().nextLong();
  private static final long ODD = 0x9E3779B97F4A7C15L;

  private SeededHash() {}

  static long of(String text) {
    long hash = SEED;
    for (int at = 0; at < text.length(); at++) {
      hash = (hash ^ text.charAt(at)) * ODD;
      hash ^= hash >>> 29;
    }
    return hash;
  }
}
