package dev.weir.engine;

import dev.weir.breaker.Result;
import dev.weir.http.Outcome;
import dev.weir.http.RefusedException;
import java.util.concurrent.CancellationException;

/** What an ending says of the service. */
public final class Results {
  private Results() {}

  static Result of(Outcome outcome) {
    return switch (outcome.kind()) {
      case ANSWERED -> outcome.status() >= 500 ? Result.FAILURE : Result.SUCCESS;
      case THROWN -> outcome.thrown() == null ? Result.FAILURE : of(outcome.thrown());
      case CLIENT_GONE, UNKNOWN -> Result.NEUTRAL;
    };
  }

  /** Weir's own refusal further in is no failure, and neither is the caller's giving up. */
  public static Result of(Throwable thrown) {
    boolean isNeutral =
        Outcome.hasCause(
            thrown,
            c ->
                c instanceof RefusedException
                    || c instanceof InterruptedException
                    || c instanceof CancellationException);
    return isNeutral ? Result.NEUTRAL : Result.FAILURE;
  }
}
