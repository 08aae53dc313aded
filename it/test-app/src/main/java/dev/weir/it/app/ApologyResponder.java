package dev.weir.it.app;

import dev.weir.http.DegradationResponder;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import java.util.Optional;

/** Answers a refused GET with what it was told, and leaves other methods to the next step. */
public final class ApologyResponder implements DegradationResponder {
  @Override
  public Optional<Reply> respond(Request request, Refusal refusal) {
    if (!request.method().equals("GET")) {
      return Optional.empty();
    }
    String text = "Sorry: %s refused %s".formatted(refusal.rule(), request.path());
    return Optional.of(Reply.of(202, "text/plain", text).withHeader("X-Apology", "sincere"));
  }
}
