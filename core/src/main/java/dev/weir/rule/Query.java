package dev.weir.rule;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Reads a query string. The container's own parameters are no use: asking consumes a form. */
final class Query {
  private Query() {}

  /** The first value, which is the one that the application gets. */
  static @Nullable String first(@Nullable String query, String name) {
    if (query == null) {
      return null;
    }
    for (int start = 0; start < query.length(); ) {
      int ampersand = query.indexOf('&', start);
      int end = ampersand < 0 ? query.length() : ampersand;
      String pair = query.substring(start, end);
      // Containers that do not reject a broken pair skip it.
      if (isWellEscaped(pair)) {
        int equals = pair.indexOf('=');
        if (URLDecoder.decode(equals < 0 ? pair : pair.substring(0, equals), UTF_8).equals(name)) {
          return equals < 0 ? "" : URLDecoder.decode(pair.substring(equals + 1), UTF_8);
        }
      }
      start = end + 1;
    }
    return null;
  }

  private static boolean isWellEscaped(String pair) {
    for (int at = pair.indexOf('%'); at >= 0; at = pair.indexOf('%', at + 1)) {
      if (at + 2 >= pair.length()
          || !HexFormat.isHexDigit(pair.charAt(at + 1))
          || !HexFormat.isHexDigit(pair.charAt(at + 2))) {
        return false;
      }
    }
    return true;
  }
}
