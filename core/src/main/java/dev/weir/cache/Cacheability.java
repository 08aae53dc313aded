package dev.weir.cache;

import dev.weir.spi.ResponseListener.Head;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a response's headers say about caching it: whether, for whom, and with which headers. */
final class Cacheability {
  private static final Pattern QUOTED = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"?");
  private static final Pattern WORD = Pattern.compile("[^\\s,;=\"]+");
  private static final Pattern UNCACHED_FIELDS =
      Pattern.compile("(?i)no-cache\\s*=(\\s*\"[^\"]*|[^,]*)");

  /** Headers that belong to one connection or one request, and those that a replay sets anew. */
  private static final Pattern NOT_REPLAYED =
      Pattern.compile(
          "connection|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.*|authentication-info"
              + "|date|age|expires|pragma|(.*-)?cache-control|surrogate-control|cache-status"
              + "|content-length|content-type|retry-after|weir-.*|(x-)?ratelimit.*|server-timing"
              + "|.*(request|correlation|trace|span)-?id|trace(parent|state|response)|b3|.*[cx]srf.*");

  private static final Pattern NONCE = Pattern.compile("(?i)'nonce-([^']+)'");

  private final Head head;
  private final long began;
  private final Collection<String> control;
  private final Set<String> directives;
  private final Set<String> vary;

  /** {@code began} is the request's start, since the epoch. */
  Cacheability(Head head, long began) {
    this.head = head;
    this.began = began;
    control = head.all().apply("Cache-Control");
    directives = words(control);
    vary = words(head.all().apply("Vary"));
  }

  /** The words of a header in lower case, even those in quotes, which errs towards caching less. */
  static Set<String> words(Collection<String> lines) {
    Set<String> words = new TreeSet<>();
    for (String line : lines) {
      for (Matcher word = WORD.matcher(line); word.find(); ) {
        words.add(word.group().toLowerCase(Locale.ROOT));
      }
    }
    return words;
  }

  Freshness freshness() {
    return Freshness.of(head, began);
  }

  /** Why the application allows no replay of this page, if so. */
  @Nullable String whyReplayForbidden() {
    if (directives.contains("no-store")) {
      return "the response says Cache-Control: no-store, as Spring Security makes it by default";
    } else if (vary.contains("*")) {
      return "the response says Vary: *";
    } else if (!directives.isEmpty() && !freshness().allows(0)) {
      return "the response is stale at once, and forbids a stale replay with must-revalidate, proxy-revalidate,"
          + " s-maxage or stale-if-error; no-cache alone makes browsers ask each time, and allows one";
    }
    return null;
  }

  /** Why the response cannot be cached for anyone; null if it can. */
  @Nullable String whyUncacheable() {
    String type = head.contentType();
    String whyReplayForbidden = whyReplayForbidden();
    if (whyReplayForbidden != null) {
      return whyReplayForbidden;
    } else if (has("Set-Cookie")) {
      return "the response sets a cookie";
    } else if (has("Content-Range")) {
      return "the response is a part of a body";
    } else if (type != null && type.toLowerCase(Locale.ROOT).startsWith("text/event-stream")) {
      return "the response is a stream of events";
    }
    return null;
  }

  private boolean has(String header) {
    return !head.all().apply(header).isEmpty();
  }

  boolean isPrivate() {
    return directives.contains("private");
  }

  boolean isPublic() {
    return directives.contains("public")
        && !isPrivate()
        && control.stream()
            .flatMap(line -> Stream.of(QUOTED.matcher(line).replaceAll("_").split(",")))
            .anyMatch(directive -> directive.strip().equalsIgnoreCase("public"));
  }

  /** The CSP nonces set by filters in front of Weir, which will give a replay different ones. */
  Set<String> outerNonces() {
    String name = "Content-Security-Policy";
    Set<String> nonces = new TreeSet<>();
    for (String line : head.all().apply(name)) {
      if (head.own().stream()
          .noneMatch(own -> own.getKey().equalsIgnoreCase(name) && own.getValue().equals(line))) {
        NONCE.matcher(line).results().forEach(nonce -> nonces.add(nonce.group(1)));
      }
    }
    return nonces;
  }

  /** The request headers that it varies by, whether or not it says so, and these others. */
  List<String> varyNames(Collection<String> others) {
    Set<String> names = new TreeSet<>(vary);
    names.addAll(others);
    for (Map.Entry<String, String> header : head.own()) {
      if (header.getKey().equalsIgnoreCase("Content-Encoding")) {
        names.add("accept-encoding");
      } else if (header.getKey().equalsIgnoreCase("Access-Control-Allow-Origin")
          && !header.getValue().equals("*")) {
        names.add("origin");
      }
    }
    return List.copyOf(names);
  }

  /** The headers for a replay, with the lines of each together. */
  List<Map.Entry<String, String>> headers() {
    Set<String> withheld = words(head.all().apply("Connection"));
    for (String line : control) {
      UNCACHED_FIELDS
          .matcher(line)
          .results()
          .forEach(m -> withheld.addAll(words(List.of(m.group(1)))));
    }
    List<Map.Entry<String, String>> kept = new ArrayList<>();
    for (Map.Entry<String, String> header : head.own()) {
      String name = header.getKey().toLowerCase(Locale.ROOT);
      if (!withheld.contains(name)
          && !name.equals("content-disposition")
          && !NOT_REPLAYED.matcher(name).matches()) {
        kept.add(header);
      }
    }
    // Kept whoever set it: without it, a browser would run what was meant for download.
    head.all()
        .apply("Content-Disposition")
        .forEach(v -> kept.add(Map.entry("Content-Disposition", v)));
    kept.sort(Map.Entry.comparingByKey(String.CASE_INSENSITIVE_ORDER));
    return kept;
  }
}
