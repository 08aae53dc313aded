package dev.weir.it.app;

import dev.weir.http.DegradationResponder;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import java.util.Optional;

/** A responder with a bug. */
public final class ThrowingResponder implements DegradationResponder {
  @Override
  public Optional<Reply> respond(Request request, Refusal refusal) {
    throw new IllegalStateException("The responder is broken");
  }
}
