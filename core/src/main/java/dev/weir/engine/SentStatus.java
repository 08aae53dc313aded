package dev.weir.engine;

import dev.weir.spi.Outcome;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * The status that a request's loans go by. Filters in front of Weir and error pages may set it
 * after the request has ended for Weir, so a front end that can learn it later says so.
 */
final class SentStatus {
  private final CompletableFuture<Integer> reported = new CompletableFuture<>();
  private volatile boolean isExpected;
  private volatile int answered;

  boolean isPending() {
    return isExpected && !reported.isDone();
  }

  /** Unless somebody has reported the status or promised to, asks for that promise. */
  void expect(BooleanSupplier subscribe) {
    if (!isExpected && !reported.isDone()) {
      isExpected = subscribe.getAsBoolean();
    }
  }

  /** What the client is sent, or 0 if the request's end tells all. Only the first call counts. */
  void report(int status) {
    reported.complete(status);
  }

  /** What the application has answered, for the case that its client does not stay for that. */
  void answered(int status) {
    answered = status;
  }

  /** For a request that has ended: gives the action an answer with the status, or else the end. */
  void whenKnown(Outcome end, Consumer<Outcome> action) {
    if (!isExpected) {
      report(0);
    }
    var unused =
        reported.thenAccept(status -> Completion.run(() -> action.accept(sent(status, end))));
  }

  private Outcome sent(int status, Outcome end) {
    if (status > 0) {
      return Outcome.of(status);
    }
    return end.kind() == Outcome.Kind.CLIENT_GONE && answered > 0 ? Outcome.of(answered) : end;
  }
}
