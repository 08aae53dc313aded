package dev.weir.redis;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One use of a script, and its future answer. One thread has it at a time. */
abstract class ScriptCall<T extends @Nullable Object> {
  final int slot;
  final CompletableFuture<T> answer = new CompletableFuture<>();

  /** How often Redis has redirected it, or answered TRYAGAIN. */
  int retries;

  /** Whether it follows an ASK redirect. */
  boolean isAsking;

  /** Whether Redis has answered TRYAGAIN: its slot is moving, and not all of its keys are there. */
  boolean hasMetMissingKeys;

  private long firstRetryAt;

  ScriptCall(int slot) {
    this.slot = slot;
  }

  /** Whether it may be too large for a socket's buffer, so that sending it can block. */
  abstract boolean mayBeLarge();

  /** Gives the caller what Redis has answered. */
  abstract void complete();

  /** Counts a retry, and says whether the first one was less than this long ago. */
  boolean countRetry(long longestNanos) {
    long now = System.nanoTime();
    if (retries++ == 0) {
      firstRetryAt = now;
    }
    return now - firstRetryAt < longestNanos;
  }
}
