package dev.weir.engine;

import dev.weir.breaker.CallResult;
import dev.weir.http.RefusedException;
import dev.weir.spi.Outcome;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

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
    return switch (outcome.kind()) {
      case ANSWERED -> outcome.status() >= 500 ? CallResult.FAILURE : CallResult.SUCCESS;
      case THROWN -> outcome.thrown() == null ? CallResult.FAILURE : of(outcome.thrown());
      case CLIENT_GONE, UNKNOWN -> CallResult.NEUTRAL;
    };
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
