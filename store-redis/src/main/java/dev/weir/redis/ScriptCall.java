package dev.weir.redis;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A question on its way to Redis. One thread has it at a time. */
abstract class ScriptCall<T extends @Nullable Object> {
  final int slot;
  final CompletableFuture<T> answer = new CompletableFuture<>();

  /** How often Redis has sent it elsewhere, or asked for it again. */
  int detours;

  boolean isAsking;

  private long firstDetourAt;

  ScriptCall(int slot) {
    this.slot = slot;
  }

  /** Whether it may be too large for a socket's buffer, so that sending it can block. */
  abstract boolean isBulky();

  /** Gives the caller what Redis has answered. */
  abstract void wake();

  /** Counts a detour, and says whether the call has been on detours for less than this long. */
  boolean detour(long longestNanos) {
    long now = System.nanoTime();
    if (detours++ == 0) {
      firstDetourAt = now;
    }
    return now - firstDetourAt < longestNanos;
  }
}
