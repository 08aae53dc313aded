package dev.weir.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.util.ArrayDeque;
import java.util.stream.Stream;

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
      String segment = decode(written);
      if (segment.equals("..")) {
        segments.pollLast();
      } else if (!segment.isEmpty() && !segment.equals(".")) {
        segments.add(segment);
      }
    }
    return "/" + String.join("/", segments);
  }

  /** As {@link #canonical}, but with empty and dot segments left in, as JAX-RS runtimes do. */
  public static String decoded(String raw) {
    if (raw.indexOf('%') < 0 && raw.indexOf(';') < 0) {
      return raw;
    }
    return Stream.of(raw.split("/", -1)).map(RawPath::decode).collect(joining("/"));
  }

  private static String decode(String written) {
    String segment = written.split(";", 2)[0];
    try {
      return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8).replace("/", "%2F");
    } catch (IllegalArgumentException e) {
      return segment;
    }
  }
}
