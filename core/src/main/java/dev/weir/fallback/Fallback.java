package dev.weir.fallback;

import dev.weir.http.DegradationResponder;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.observe.Notice;
import dev.weir.rule.Rule;
import java.util.List;
import java.util.Optional;

/** Internal: a rule's steps in turn, and then its plain refusal. */
public final class Fallback {
  /** Names the step that answered. */
  public static final String HEADER = "Weir-Fallback";

  private record Step(DegradationResponder responder, Notice failure) {}

  private final List<Step> steps;
  private final PlainRefusal plain;

  public Fallback(Rule rule) {
    steps = rule.fallback().stream().map(step -> new Step(step, new Notice())).toList();
    plain = new PlainRefusal(rule.name());
  }

  /** The answer to a request that the limit or rule named {@code policy} has refused. */
  public Reply answer(Request request, Refusal refusal, String policy) {
    for (Step step : steps) {
      try {
        Optional<Reply> reply = step.responder.respond(request, refusal);
        if (reply.isPresent()) {
          return reply.get().withHeader(HEADER, step.responder.name());
        }
      } catch (RuntimeException e) {
        step.failure.once(
            () ->
                "Weir skips the fallback "
                    + step.responder.getClass().getName()
                    + " when it throws "
                    + Notice.describe(e));
      }
    }
    return plain.reply(request, refusal, policy);
  }
}
