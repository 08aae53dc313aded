package dev.weir.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayDeque;

/** Internal: makes a {@link Request#path()} where the container does not. */
public final class RawPath {
  private RawPath() {}

  /**
   * Decodes a path, and takes out {@code ;parameters} and empty and dot segments. An escaped slash
   * stays escaped, as it is part of one segment.
   */
  public static String canonical(String raw) {
    var segments = new ArrayDeque<String>();
    for (String written : raw.split("/", -1)) {
      String segment = decode(written.split(";", 2)[0]);
      if (segment.equals("..")) {
        segments.pollLast();
      } else if (!segment.isEmpty() && !segment.equals(".")) {
        segments.add(segment);
      }
    }
    return "/" + String.join("/", segments);
  }

  private static String decode(String segment) {
    try {
      return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8).replace("/", "%2F");
    } catch (IllegalArgumentException e) {
      return segment;
    }
  }
}
