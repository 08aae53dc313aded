package dev.weir;

import dev.weir.breaker.BreakerCall;
import dev.weir.breaker.CallResult;
import dev.weir.breaker.Sender;
import dev.weir.engine.CompiledRule;
import dev.weir.engine.FailureClassifier;
import dev.weir.engine.LiveRule;
import dev.weir.engine.Pipeline;
import dev.weir.http.RefusedException;
import dev.weir.rate.Keys;
import dev.weir.rule.internal.CompiledSource;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts a rule's limits, slots and breaker around calls to another service. Where the rule has a
 * {@code wait}, the calling thread does the waiting.
 *
 * <pre>{@code
 * Quote quote = weir.rule("prices").call(() -> prices.fetch(id), failure -> lastKnown(id));
 * }</pre>
 */
public sealed class Calls permits Limiter {

  /** A call that may throw. */
  @FunctionalInterface
  public interface Work<T extends @Nullable Object, E extends Exception> {
    T run() throws E;
  }

  final LiveRule rule;
  final @Nullable String plan;
  private final String key;
  private final @Nullable Sender sender;

  /** Calls without a key all share one, and are no client's for a breaker. */
  Calls(LiveRule rule, @Nullable String plan, @Nullable String key) {
    this.rule = rule;
    this.plan = plan;
    this.key = key == null ? CompiledSource.EVERYONE : key;
    this.sender = key == null ? null : new Sender(Sender.Kind.KEY, Keys.of(key));
  }

  /**
   * Runs the work if the rule admits it. Whatever it throws is thrown on, and is a failure.
   *
   * @throws RefusedException if the rule refuses
   */
  public final <T extends @Nullable Object, E extends Exception> T call(Work<T, E> work) throws E {
    BreakerCall breakerCall = enter();
    T result;
    try {
      result = work.run();
    } catch (Throwable thrown) {
      breakerCall.end(FailureClassifier.of(thrown));
      throw thrown;
    }
    breakerCall.end(CallResult.SUCCESS);
    return result;
  }

  /** The same, but the fallback answers for a {@link RefusedException} or the work's exception. */
  public final <T extends @Nullable Object> T call(
      Work<T, ?> work, Function<Exception, T> fallback) {
    try {
      return call(work);
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      return fallback.apply(e);
    }
  }

  /**
   * Starts the work if the rule admits it, and holds its slot until its stage completes. The result
   * fails with a {@link RefusedException}, with the work's exception, or with a {@link
   * TimeoutException}.
   *
   * <p>A timeout, or cancelling the result, cancels a stage whose class overrides {@code cancel} to
   * stop the work, as {@code HttpClient}'s does. Any other work keeps its slot until it ends, but
   * at most a minute longer.
   */
  public final <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Supplier<? extends CompletionStage<T>> work, Duration timeout) {
    return start(work, timeout, null);
  }

  /** The same, but the fallback answers for any of those exceptions. */
  public final <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Supplier<? extends CompletionStage<T>> work,
      Duration timeout,
      Function<Exception, T> fallback) {
    return start(work, timeout, fallback);
  }

  private <T extends @Nullable Object> CompletableFuture<T> start(
      Supplier<? extends CompletionStage<T>> work,
      Duration timeout,
      @Nullable Function<Exception, T> fallback) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("a timeout is above 0: " + timeout);
    }
    var call = new AsyncCall<T>(rule.compiled().services().timeouts(), fallback);
    call.start(() -> Pipeline.admitCall(rule.compiled(), key, sender, plan), work, timeout);
    return call.result();
  }

  private BreakerCall enter() {
    CompiledRule compiled = rule.compiled();
    BreakerCall breakerCall = Pipeline.enterOnlyBreaker(compiled, sender);
    return breakerCall != null ? breakerCall : Pipeline.admitCall(compiled, key, sender, plan)::end;
  }
}
