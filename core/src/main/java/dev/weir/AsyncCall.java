package dev.weir;

import dev.weir.breaker.Result;
import dev.weir.breaker.Ticket;
import dev.weir.engine.Results;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call that ends by its stage, its timeout or its caller's cancelling, whichever is first. */
@SuppressWarnings("FutureReturnValueIgnored") // Each action here passes its outcome on by itself.
final class AsyncCall<T extends @Nullable Object> {
  private final CompletableFuture<T> ending = new CompletableFuture<>();
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final @Nullable Function<Exception, T> fallback;

  AsyncCall(@Nullable Function<Exception, T> fallback) {
    this.fallback = fallback;
  }

  CompletableFuture<T> result() {
    return result;
  }

  void start(
      Supplier<Ticket> enter,
      Supplier<? extends CompletionStage<T>> work,
      Duration timeout,
      ScheduledExecutorService timer) {
    Ticket ticket;
    try {
      ticket = enter.get();
    } catch (RuntimeException refused) {
      fail(refused);
      return;
    }
    // The slot is free before the caller hears, so that its next call finds it so.
    ending.whenComplete(
        (value, thrown) -> {
          ticket.end(thrown == null ? Result.SUCCESS : Results.of(thrown));
          if (thrown == null) {
            result.complete(value);
          } else {
            fail(thrown);
          }
        });
    result.whenComplete((value, thrown) -> ending.cancel(false));
    try {
      Future<?> alarm =
          timer.schedule(
              () -> timeOut(timeout), TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
      ending.whenComplete((value, thrown) -> alarm.cancel(false));
      follow(work.get());
    } catch (Throwable thrown) {
      ending.completeExceptionally(thrown);
    }
  }

  private void timeOut(Duration timeout) {
    ending.completeExceptionally(new TimeoutException("no answer within " + timeout));
  }

  private void follow(CompletionStage<T> stage) {
    stage.whenComplete(
        (value, thrown) -> {
          if (thrown == null) {
            ending.complete(value);
          } else {
            boolean isWrapped = thrown instanceof CompletionException && thrown.getCause() != null;
            ending.completeExceptionally(isWrapped ? thrown.getCause() : thrown);
          }
        });
    ending.whenComplete((value, thrown) -> stage.toCompletableFuture().cancel(true));
  }

  private void fail(Throwable thrown) {
    try {
      if (fallback != null && thrown instanceof Exception exception && !result.isDone()) {
        result.complete(fallback.apply(exception));
      }
      result.completeExceptionally(thrown);
    } catch (Throwable fromFallback) {
      result.completeExceptionally(fromFallback);
    }
  }
}
