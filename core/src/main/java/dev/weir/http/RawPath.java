package dev.weir.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.util.ArrayDeque;
import java.util.stream.Stream;

/** Decodes a URL's path, for {@link Request#canonicalPath} and {@link Request#decodedPath}. */
final class RawPath {
  private RawPath() {}

  static String canonical(String raw) {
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

  static String decoded(String raw) {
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
