package dev.weir.fallback;

import static dev.weir.rule.internal.Preconditions.forbid;
import static dev.weir.rule.internal.Preconditions.require;

import dev.weir.fallback.internal.StaticFile;
import dev.weir.http.DegradationResponder;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rule.internal.BuiltInStep;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Optional;

/** The fallback steps that Weir brings, for rules built in Java. */
public final class Steps {
  private record Named(String name, DegradationResponder responder)
      implements DegradationResponder {
    @Override
    public Optional<Reply> respond(Request request, Refusal refusal) {
      return responder.respond(request, refusal);
    }
  }

  private Steps() {}

  /** Lets the request go on, marked as degraded, for the application to answer cheaply. */
  public static DegradationResponder proceed() {
    return new Named("proceed", (request, refusal) -> Optional.of(Reply.proceed()));
  }

  /** Static content, with the refusal's status. */
  public static DegradationResponder file(String contentType, byte[] content) {
    return new StaticFile(Reply.of(200, contentType, content), false);
  }

  /** Static content with this status. A write, which did not happen, keeps the refusal's. */
  public static DegradationResponder file(String contentType, byte[] content, int status) {
    forbid(
        status / 100 == 3 || status == 204 || status == 205 || status == 206,
        "a response with that status cannot carry a file");
    return new StaticFile(Reply.of(status, contentType, content), true);
  }

  /** The last good response that the same caller got, or anyone if it was {@code public}. */
  public static DegradationResponder cache() {
    return BuiltInStep.CACHE;
  }

  /** The last good response to anyone, for a route that is the same for all. */
  public static DegradationResponder sharedCache() {
    return BuiltInStep.SHARED_CACHE;
  }

  /** A ticket for a turn of the rule's bucket, up to half an hour ahead. */
  public static DegradationResponder waitingRoom() {
    return waitingRoom(Duration.ofMinutes(30));
  }

  /** A ticket for a turn of the rule's bucket, up to this far ahead. */
  public static DegradationResponder waitingRoom(Duration longestWait) {
    return BuiltInStep.waitingRoom(longestWait);
  }

  /** A 307 to an http(s) URL, or to a path within the application. */
  public static DegradationResponder redirect(String target) {
    URI uri = parse(target);
    String location = uri.toASCIIString();
    boolean isLocal = !uri.isAbsolute();
    return new Named(
        "redirect",
        (request, refusal) -> {
          if (isTarget(request, uri)) {
            return Optional.empty(); // or the client would go round in circles
          }
          String prefix = isLocal ? request.contextPath() : "";
          return Optional.of(Reply.of(307).withHeader("Location", prefix + location));
        });
  }

  private static boolean isTarget(Request request, URI target) {
    if (target.isAbsolute() && !request.host().equalsIgnoreCase(target.getHost())) {
      return false;
    }
    String prefix = target.isAbsolute() ? request.contextPath() : "";
    String directory = request.welcomeDirectory();
    return target.getPath().equals(prefix + (directory == null ? request.path() : directory));
  }

  private static URI parse(String target) {
    require(
        target.matches("(?i)https?://[^/].*|/(?!/).*"),
        "a redirect goes to an http(s):// URL, or to a path in the application such as /busy");
    try {
      return new URI(target);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException("the redirect's URL is malformed: " + e.getReason());
    }
  }
}
