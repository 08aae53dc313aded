package dev.weir.engine;

import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import java.time.Duration;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The headers around an answer of Weir's own. */
final class AnswerHeaders {
  private AnswerHeaders() {}

  /** How long a refusal's ban lasts; 0 if it is none. */
  static long bannedSeconds(@Nullable Refusal refusal) {
    return refusal != null && refusal.cause() == Refusal.Cause.BAN
        ? refusal.retryAfter().map(Duration::toSeconds).orElse(1L)
        : 0;
  }

  /** What a refusal's reply lacks, and all headers of one that proceeds, since it is not sent. */
  static void write(Refusal refusal, Reply reply, BiConsumer<String, String> set) {
    if (!reply.hasHeader("Cache-Control")) {
      set.accept("Cache-Control", "no-store");
    }
    if (!reply.hasHeader("Retry-After") && refusal.retryAfter().isPresent()) {
      set.accept("Retry-After", Long.toString(refusal.retryAfter().get().toSeconds()));
    }
    if (reply.proceeds()) {
      reply.writeHeaders(set, set);
    }
  }
}
