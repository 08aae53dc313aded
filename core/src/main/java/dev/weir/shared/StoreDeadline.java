package dev.weir.shared;

import dev.weir.spi.ThrottledLog;
import dev.weir.store.StoreException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@code store-timeout} of one request, shared by all its calls to the store.
 *
 * <p>A pause of this process, as for a garbage collection, must not look like an outage. So a wait
 * is split into slices, and a slice that takes more than twice its length counts only as its
 * length.
 */
final class StoreDeadline {
  private static final int SLICES = 4;

  private final LongSupplier nanoTime;
  private final long slice;
  private long left;

  StoreDeadline(long nanos, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.slice = nanos / SLICES;
    this.left = nanos;
  }

  boolean isExpired() {
    return left <= 0;
  }

  /** If so, a call that times out has had a fair chance, and the store is to blame. */
  boolean hasHalfLeft() {
    return left >= slice * SLICES / 2;
  }

  /** Waits through an interrupt, and leaves that set: the request still needs its answer. */
  <T extends @Nullable Object> T await(Future<T> answer)
      throws ExecutionException, TimeoutException {
    boolean interrupted = false;
    try {
      while (left > 0) {
        long began = nanoTime.getAsLong();
        try {
          return answer.get(Math.min(left, slice), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        } catch (TimeoutException e) {
          // On to the next slice.
        } finally {
          long waited = nanoTime.getAsLong() - began;
          left -= waited > 2 * slice ? slice : waited;
        }
      }
      return answer.get(0, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
      throw new TimeoutException();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** As {@link #await}, and cancels a call that has no answer by then. */
  <T extends @Nullable Object> T awaitOrCancel(Future<T> answer)
      throws ExecutionException, TimeoutException {
    try {
      return await(answer);
    } catch (TimeoutException e) {
      answer.cancel(true);
      throw e;
    }
  }

  /** Why a call has failed, in words that are safe to log. */
  static StoreException explain(Exception failure) {
    if (failure instanceof TimeoutException) {
      return new StoreException("no answer within store-timeout");
    }
    Throwable cause =
        failure instanceof ExecutionException
            ? Objects.requireNonNullElse(failure.getCause(), failure)
            : failure;
    return cause instanceof StoreException safe
        ? safe
        : new StoreException(ThrottledLog.describe(cause));
  }
}
