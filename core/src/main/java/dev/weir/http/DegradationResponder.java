package dev.weir.http;

import java.util.Optional;

/**
 * One step of a rule's {@code fallback}. An implementation named by {@code class:FQN} needs a
 * public constructor without arguments, and is called from many threads.
 */
@FunctionalInterface
public interface DegradationResponder {

  /**
   * Answers a refused request, or leaves it to the next step. So does a responder that throws. Weir
   * adds the limit headers, and {@code Retry-After} and {@code Cache-Control} unless they are set.
   */
  Optional<Reply> respond(Request request, Refusal refusal);

  /** What the {@code Weir-Fallback} header calls this step. */
  default String name() {
    return "class";
  }
}
