package dev.weir.spi;

import java.io.IOException;
import java.util.Set;
import java.util.function.Predicate;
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
  private static final Set<String> CLIENTS_ABORTS =
      Set.of(
          "org.apache.catalina.connector.ClientAbortException",
          "org.apache.coyote.BadRequestException",
          "org.eclipse.jetty.io.EofException");

  /** The ways to end. */
  public enum Kind {
    /** A response was sent, with any status. */
    ANSWERED,
    /** The application threw. */
    THROWN,
    /** The client broke the request off, or did not stay for the response. */
    CLIENT_GONE,
    /** The front end could not see the end. */
    UNKNOWN
  }

  /** A response with this status was sent. */
  public static Outcome of(int status) {
    return new Outcome(Kind.ANSWERED, status, null);
  }

  /** The application failed before it had answered, or the client broke its request off. */
  public static Outcome thrown(@Nullable Throwable thrown) {
    boolean isGone = thrown != null && hasCause(thrown, Outcome::isClientsAbort);
    return new Outcome(isGone ? Kind.CLIENT_GONE : Kind.THROWN, 0, thrown);
  }

  /** The body broke off. Servers have no common type for a lost client, so any I/O error is one. */
  public static Outcome cutShort(Throwable thrown) {
    return hasCause(thrown, IOException.class::isInstance)
        ? new Outcome(Kind.CLIENT_GONE, 0, thrown)
        : thrown(thrown);
  }

  /**
   * Before an answer, an I/O error is more often a backend's, so only the containers' own count.
   */
  private static boolean isClientsAbort(Throwable thrown) {
    if (thrown instanceof IOException && isFromTomcatsConnector(thrown)) {
      return true;
    }
    for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
      if (CLIENTS_ABORTS.contains(type.getName())) {
        return true;
      }
    }
    return false;
  }

  /** Tomcat has no type for an HTTP/2 stream that is cancelled. */
  private static boolean isFromTomcatsConnector(Throwable thrown) {
    StackTraceElement[] trace = thrown.getStackTrace();
    return trace.length > 0 && trace[0].getClassName().startsWith("org.apache.coyote.");
  }

  /** Whether an exception or one of its causes passes the test. */
  public static boolean hasCause(Throwable thrown, Predicate<Throwable> test) {
    Throwable cause = thrown;
    for (int i = 0; cause != null && i < MOST_CAUSES; i++, cause = cause.getCause()) {
      if (test.test(cause)) {
        return true;
      }
    }
    return false;
  }
}
