package dev.weir.engine;

import dev.weir.breaker.CallResult;
import dev.weir.http.RefusedException;
import dev.weir.spi.Outcome;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an ending says of the service. */
public final class FailureClassifier {
  /** Security frameworks throw these through Weir, to a filter that answers 401 or 403. */
  private static final Set<String> DENIALS =
      Set.of(
          "org.springframework.security.access.AccessDeniedException",
          "org.springframework.security.core.AuthenticationException",
          "org.apache.shiro.authc.AuthenticationException",
          "org.apache.shiro.authz.AuthorizationException",
          "org.apache.cxf.interceptor.security.AccessDeniedException",
          "org.apache.cxf.interceptor.security.AuthenticationException",
          "io.quarkus.security.AuthenticationFailedException",
          "io.quarkus.security.ForbiddenException",
          "io.quarkus.security.UnauthorizedException");

  private FailureClassifier() {}

  static CallResult of(Outcome outcome) {
    if (isCallersDoing(outcome)) {
      return CallResult.NEUTRAL;
    }
    return switch (outcome.kind()) {
      case ANSWERED -> outcome.status() >= 500 ? CallResult.FAILURE : CallResult.SUCCESS;
      case THROWN -> outcome.thrown() == null ? CallResult.FAILURE : of(outcome.thrown());
      case CLIENT_GONE, UNKNOWN -> CallResult.NEUTRAL;
    };
  }

  /** A request that was broken off or rejected, or whose method or version is not served. */
  static boolean isCallersDoing(Outcome outcome) {
    return outcome.kind() == Outcome.Kind.CLIENT_GONE || isRejection(outcome.status());
  }

  /** These come before the service's work. As successes, a flood of them would hide an outage. */
  private static boolean isRejection(int status) {
    return switch (status) {
      case 400, 401, 403, 405, 406, 408, 411, 413, 414, 415, 417, 431, 501, 505 -> true;
      default -> false;
    };
  }

  /** Whether a query has a broken escape, which some runtimes answer with a 500 of their own. */
  static boolean isMalformed(@Nullable String query) {
    if (query == null) {
      return false;
    }
    for (int at = query.indexOf('%'); at >= 0; at = query.indexOf('%', at + 1)) {
      if (at + 2 >= query.length()
          || !HexFormat.isHexDigit(query.charAt(at + 1))
          || !HexFormat.isHexDigit(query.charAt(at + 2))) {
        return true;
      }
    }
    return false;
  }

  /** Weir's own refusal further in is no failure, nor a denial, nor the caller's giving up. */
  public static CallResult of(Throwable thrown) {
    boolean isNeutral =
        Outcome.hasCause(
            thrown,
            c ->
                c instanceof RefusedException
                    || isDenial(c)
                    || c instanceof InterruptedException
                    || c instanceof CancellationException);
    return isNeutral ? CallResult.NEUTRAL : CallResult.FAILURE;
  }

  /** By the whole name, since the clients of backends have exceptions of the same simple names. */
  static boolean isDenial(Throwable thrown) {
    return Stream.<Class<?>>iterate(thrown.getClass(), Objects::nonNull, Class::getSuperclass)
        .anyMatch(type -> DENIALS.contains(type.getName()));
  }
}
