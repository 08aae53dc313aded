package dev.weir.engine;

import dev.weir.breaker.Result;
import dev.weir.http.Outcome;
import dev.weir.http.RefusedException;
import java.util.Set;
import java.util.concurrent.CancellationException;

/** What an ending says of the service. */
public final class Results {
  /** Spring Security and Shiro throw these through Weir, to a filter that answers 401 or 403. */
  private static final Set<String> DENIALS =
      Set.of("AccessDeniedException", "AuthenticationException", "AuthorizationException");

  private Results() {}

  static Result of(Outcome outcome) {
    return switch (outcome.kind()) {
      case ANSWERED -> outcome.status() >= 500 ? Result.FAILURE : Result.SUCCESS;
      case THROWN -> outcome.thrown() == null ? Result.FAILURE : of(outcome.thrown());
      case CLIENT_GONE, UNKNOWN -> Result.NEUTRAL;
    };
  }

  /** Weir's own refusal further in is no failure, nor a denial, nor the caller's giving up. */
  public static Result of(Throwable thrown) {
    boolean isNeutral =
        Outcome.hasCause(
            thrown,
            c ->
                c instanceof RefusedException
                    || isDenial(c)
                    || c instanceof InterruptedException
                    || c instanceof CancellationException);
    return isNeutral ? Result.NEUTRAL : Result.FAILURE;
  }

  /** The checked exceptions of these names come from files, directories and HTTP clients. */
  static boolean isDenial(Throwable thrown) {
    return thrown instanceof RuntimeException && Outcome.isOfType(thrown, DENIALS);
  }
}
