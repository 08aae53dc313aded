package dev.weir.fallback.internal;

import dev.weir.http.DegradationResponder;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import java.util.Optional;

/** The step {@code file}, which answers with static content. */
public record StaticFile(Reply reply, boolean hasOwnStatus) implements DegradationResponder {

  @Override
  public Optional<Reply> respond(Request request, Refusal refusal) {
    boolean isRead = request.method().equals("GET") || request.method().equals("HEAD");
    boolean keepsStatus = hasOwnStatus && (isRead || reply.status() >= 400);
    return Optional.of(keepsStatus ? reply : reply.withStatus(refusal.status()));
  }

  Reply forFailure() {
    return reply.withStatus(503);
  }

  @Override
  public String name() {
    return "file";
  }
}
