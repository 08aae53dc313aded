package dev.weir.engine;

import dev.weir.fallback.internal.FallbackChain;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The headers around an answer of Weir's own. */
public final class AnswerHeaders {
  /** The response header that lists {@link #EXPOSED}. */
  public static final String EXPOSE = "Access-Control-Expose-Headers";

  /** The headers that a script from another origin needs leave to read. */
  public static final String EXPOSED =
      "X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset, RateLimit, RateLimit-Policy,"
          + " Retry-After, Weir-Ticket, "
          + FallbackChain.HEADER;

  private static final Pattern OF_AN_ANSWER =
      Pattern.compile(
          "(?i)Content-(?!Security).*|ETag|Last-Modified|Expires|Location|Cache-Control|Retry-After|Weir-Fallback");

  private AnswerHeaders() {}

  /** Whether a header belongs to one answer, and must go when a reply replaces that. */
  public static boolean isOfAnAnswer(String header) {
    return OF_AN_ANSWER.matcher(header).matches();
  }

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
