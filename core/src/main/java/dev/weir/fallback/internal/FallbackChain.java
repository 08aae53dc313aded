package dev.weir.fallback.internal;

import dev.weir.body.BadBodyException;
import dev.weir.http.DegradationResponder;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rule.internal.BuiltInStep;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.spi.Exchange;
import dev.weir.spi.ThrottledLog;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Answers a request that a rule has refused. It tries the rule's fallback steps in order, and sends
 * the plain refusal if none has an answer. A step that throws is skipped.
 */
public final class FallbackChain {
  /** Names the step that answered. */
  public static final String HEADER = Exchange.FALLBACK_HEADER;

  private record GuardedStep(DegradationResponder responder, ThrottledLog failure) {
    @Nullable Reply attempt(Function<DegradationResponder, Optional<Reply>> answer) {
      try {
        return answer
            .apply(responder)
            .map(r -> r.withHeader(HEADER, responder.name()))
            .orElse(null);
      } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
        failure.threw(
            "Weir skips the fallback " + responder.getClass().getName() + " when it throws", e);
        return null;
      }
    }
  }

  private final List<GuardedStep> steps;
  private final List<GuardedStep> failureSteps;
  private final PlainRefusal plain;

  public FallbackChain(RuleDefinition rule) {
    steps =
        rule.fallback().stream().map(step -> new GuardedStep(step, new ThrottledLog())).toList();
    failureSteps =
        steps.stream()
            .filter(
                step ->
                    step.responder instanceof StaticFile
                        || (step.responder instanceof BuiltInStep own && !own.isWaitingRoom()))
            .toList();
    plain = new PlainRefusal(rule.name());
  }

  /**
   * The answer to a request that the limit or rule named {@code policy} has refused.
   *
   * @param builtIn answers for the steps that need the rule's state
   */
  public Reply answer(
      Request request,
      Refusal refusal,
      String policy,
      Function<BuiltInStep, Optional<Reply>> builtIn) {
    Reply reply =
        steps.isEmpty() || refusal.cause() == Refusal.Cause.BAN
            ? null
            : first(
                steps,
                step ->
                    step instanceof BuiltInStep own
                        ? builtIn.apply(own)
                        : step.respond(request, refusal));
    return reply != null ? reply : plain.reply(request, refusal, policy);
  }

  /** Whether any step can answer for an application that has failed. */
  public boolean canAnswerFailure() {
    return !failureSteps.isEmpty();
  }

  /** The answer in the place of an application that has failed, if there is one. */
  public @Nullable Reply answerFailure(Function<BuiltInStep, Optional<Reply>> builtIn) {
    return first(
        failureSteps,
        step ->
            step instanceof StaticFile file
                ? Optional.of(file.forFailure())
                : builtIn.apply((BuiltInStep) step));
  }

  private static @Nullable Reply first(
      List<GuardedStep> steps, Function<DegradationResponder, Optional<Reply>> answer) {
    for (GuardedStep step : steps) {
      Reply reply = step.attempt(answer);
      if (reply != null) {
        return reply;
      }
    }
    return null;
  }

  /** The answer to a request whose body no key can be taken from. */
  public static Reply answer(BadBodyException body) {
    return PlainRefusal.of(body);
  }
}
