package dev.weir.http;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Internal: where a servlet container keeps the URL of a request that it has sent elsewhere. */
public final class Dispatches {
  private static final String FORWARD = "jakarta.servlet.forward.";
  private static final String ASYNC = "jakarta.servlet.async.";

  /** Internal: the parts of a URL that a dispatch changes. */
  public record Target(String path, @Nullable String query) {
    /** Takes the URL and the path that the request has now. */
    public String url(String now, String pathNow) {
      return now.substring(0, now.length() - pathNow.length()) + path;
    }
  }

  private Dispatches() {}

  /** What the client asked for, or null if that is what the request says. */
  public static @Nullable Target first(
      Function<String, @Nullable Object> attributes, boolean isAsyncNow) {
    // Where there were both kinds, the present one came second.
    for (String kind : isAsyncNow ? List.of(FORWARD, ASYNC) : List.of(ASYNC, FORWARD)) {
      if (attributes.apply(kind + "request_uri") instanceof String path) {
        return new Target(path, (String) attributes.apply(kind + "query_string"));
      }
    }
    return null;
  }
}
