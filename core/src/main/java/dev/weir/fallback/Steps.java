package dev.weir.fallback;

import dev.weir.http.DegradationResponder;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import java.net.URI;
import java.net.URISyntaxException;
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
    Reply reply = Reply.of(200, contentType, content);
    return new Named("file", (request, refusal) -> Optional.of(reply.withStatus(refusal.status())));
  }

  /** Static content with this status. A write, which did not happen, keeps the refusal's. */
  public static DegradationResponder file(String contentType, byte[] content, int status) {
    if (status / 100 == 3 || status == 204 || status == 205 || status == 206) {
      throw new IllegalArgumentException("a response with that status cannot carry a file");
    }
    Reply reply = Reply.of(status, contentType, content);
    return new Named(
        "file",
        (request, refusal) ->
            Optional.of(
                status < 400 && !isRead(request) ? reply.withStatus(refusal.status()) : reply));
  }

  private static boolean isRead(Request request) {
    return request.method().equals("GET") || request.method().equals("HEAD");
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
    if (!target.matches("(?i)https?://[^/].*|/(?!/).*")) {
      throw new IllegalArgumentException(
          "a redirect goes to an http(s):// URL, or to a path in the application such as /busy");
    }
    try {
      return new URI(target);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException("the redirect's URL is malformed: " + e.getReason());
    }
  }
}
