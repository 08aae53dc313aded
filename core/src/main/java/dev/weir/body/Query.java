package dev.weir.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Reads a query string. The server's own parameters are of no use, as asking for one consumes a
 * form's body.
 */
public final class Query {
  private Query() {}

  /** The first value, which is the one that the application gets. */
  public static @Nullable String first(@Nullable String query, String name) {
    if (query == null) {
      return null;
    }
    for (int start = 0; start < query.length(); ) {
      int ampersand = query.indexOf('&', start);
      int end = ampersand < 0 ? query.length() : ampersand;
      String pair = query.substring(start, end);
      // Containers that do not reject a broken pair skip it.
      if (UrlEncoded.isWellEscaped(pair)) {
        int equals = pair.indexOf('=');
        if (URLDecoder.decode(equals < 0 ? pair : pair.substring(0, equals), UTF_8).equals(name)) {
          return equals < 0 ? "" : URLDecoder.decode(pair.substring(equals + 1), UTF_8);
        }
      }
      start = end + 1;
    }
    return null;
  }
}
