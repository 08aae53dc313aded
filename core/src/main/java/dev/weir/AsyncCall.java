package dev.weir;

import dev.weir.breaker.CallResult;
import dev.weir.engine.AppliedRule;
import dev.weir.engine.FailureClassifier;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One asynchronous call. Its caller is answered when the stage completes, at the timeout, or when
 * it cancels. Its slot comes back when the work has ended, which may be later.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each action here passes its outcome on by itself.
final class AsyncCall<T extends @Nullable Object> {
  /** After this, work that nobody waits for is taken to hang, and gives its slot up. */
  static final Duration LONGEST_OVERRUN = Duration.ofMinutes(1);

  private final CompletableFuture<T> answer = new CompletableFuture<>();
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final CompletableFuture<@Nullable Void> workEnded = new CompletableFuture<>();
  private final CompletableFuture<CompletableFuture<T>> stage = new CompletableFuture<>();
  private final ScheduledExecutorService timer;
  private final @Nullable Function<Exception, T> fallback;

  AsyncCall(ScheduledExecutorService timer, @Nullable Function<Exception, T> fallback) {
    this.timer = timer;
    this.fallback = fallback;
  }

  CompletableFuture<T> result() {
    return result;
  }

  void start(
      Supplier<AppliedRule> admit, Supplier<? extends CompletionStage<T>> work, Duration timeout) {
    AppliedRule applied;
    try {
      applied = admit.get();
    } catch (RuntimeException refused) {
      fail(refused);
      return;
    }
    answer.whenComplete((value, thrown) -> answer(applied, value, thrown));
    result.whenComplete((value, thrown) -> answer.cancel(false));
    try {
      unless(answer, timeout, () -> timeOut(timeout));
      CompletionStage<T> started = work.get();
      started.whenComplete(this::end);
      stage.complete(cancellable(started));
    } catch (Throwable thrown) {
      workEnded.complete(null);
      answer.completeExceptionally(thrown);
    }
  }

  private void timeOut(Duration timeout) {
    answer.completeExceptionally(new TimeoutException("no answer within " + timeout));
  }

  private void end(T value, @Nullable Throwable thrown) {
    workEnded.complete(null);
    if (thrown == null) {
      answer.complete(value);
    } else {
      boolean isWrapped = thrown instanceof CompletionException && thrown.getCause() != null;
      answer.completeExceptionally(isWrapped ? thrown.getCause() : thrown);
    }
  }

  /** A slot that can be free is so before the caller hears, so that its next call finds it. */
  private void answer(AppliedRule applied, T value, @Nullable Throwable thrown) {
    CallResult outcome = thrown == null ? CallResult.SUCCESS : FailureClassifier.of(thrown);
    applied.report(outcome);
    workEnded.thenRun(() -> applied.end(outcome));
    if (!workEnded.isDone()) {
      abandon();
    }
    if (thrown == null) {
      result.complete(value);
    } else {
      fail(thrown);
    }
  }

  private void abandon() {
    stage.thenAccept(AsyncCall::stop);
    Runnable giveUp =
        () -> {
          workEnded.complete(null);
          stage.thenAccept(future -> future.cancel(true));
        };
    try {
      unless(workEnded, LONGEST_OVERRUN, giveUp);
    } catch (RejectedExecutionException closed) {
      giveUp.run();
    }
  }

  /**
   * Any future of a chain that begins with an {@code HttpClient} stops the exchange. So a spare one
   * is cancelled, and the chain's own still shows when its later stages have ended.
   */
  private static void stop(CompletableFuture<?> future) {
    if (stopsOnCancel(future)) {
      boolean isOfHttpClient = future.getClass().getName().startsWith("jdk.internal.net.http.");
      (isOfHttpClient ? future.newIncompleteFuture() : future).cancel(true);
    }
  }

  /** A plain {@code cancel} only completes the future, and so hides the end of the work. */
  private static boolean stopsOnCancel(CompletableFuture<?> future) {
    try {
      return future.getClass().getMethod("cancel", boolean.class).getDeclaringClass()
          != CompletableFuture.class;
    } catch (NoSuchMethodException e) {
      throw new AssertionError("every future has cancel", e);
    }
  }

  private static <T extends @Nullable Object> CompletableFuture<T> cancellable(
      CompletionStage<T> stage) {
    try {
      return stage.toCompletableFuture();
    } catch (UnsupportedOperationException e) {
      return new CompletableFuture<>();
    }
  }

  /** Runs the action after the delay, unless the future has completed by then. */
  private void unless(CompletableFuture<?> done, Duration delay, Runnable action) {
    Future<?> alarm =
        timer.schedule(action, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
    done.whenComplete((value, thrown) -> alarm.cancel(false));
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
