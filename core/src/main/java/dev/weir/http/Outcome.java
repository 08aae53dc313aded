package dev.weir.http;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * How a request ended.
 *
 * @param status the status that was sent; 0 for any other kind than {@code ANSWERED}
 * @param thrown what ended the request, where that is known
 */
public record Outcome(Kind kind, int status, @Nullable Throwable thrown) {
  public static final Outcome UNKNOWN = new Outcome(Kind.UNKNOWN, 0, null);

  private static final int MOST_CAUSES = 16;

  public enum Kind {
    ANSWERED,
    THROWN,
    CLIENT_GONE,
    UNKNOWN
  }

  public static Outcome of(int status) {
    return new Outcome(Kind.ANSWERED, status, null);
  }

  /** The application failed before it had answered. */
  public static Outcome thrown(@Nullable Throwable thrown) {
    return new Outcome(Kind.THROWN, 0, thrown);
  }

  /** The body broke off. Servers have no common type for a lost client, so any I/O error is one. */
  public static Outcome cutShort(Throwable thrown) {
    Throwable cause = thrown;
    for (int i = 0; cause != null && i < MOST_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof IOException) {
        return new Outcome(Kind.CLIENT_GONE, 0, thrown);
      }
    }
    return thrown(thrown);
  }
}
