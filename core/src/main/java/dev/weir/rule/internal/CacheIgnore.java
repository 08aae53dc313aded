package dev.weir.rule.internal;

import static dev.weir.rule.internal.Preconditions.forbid;
import static dev.weir.rule.internal.Preconditions.require;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The query parameters, cookies and headers that make no difference to a response. */
public final class CacheIgnore {
  public static final CacheIgnore NOTHING = new CacheIgnore(List.of());

  private static final String PARAMETER = "[^\\s*=&?]+\\*?|\\*";
  private static final String TOKEN = "[\\w!#$%&'+.^`|~-]+\\*?|\\*";

  private final List<String> items;
  private final List<String> parameters = new ArrayList<>();
  private final List<String> cookies = new ArrayList<>();
  private final List<String> headers = new ArrayList<>();

  /** Takes items as {@code utm_*}, {@code cookie:_ga*} and {@code header:X-App-Version}. */
  public CacheIgnore(List<String> items) {
    this.items = items;
    items.forEach(this::add);
    forbid(
        hasHeader("authorization"),
        "Authorization always names a caller; send Cache-Control: public with a response that anyone may have");
    forbid(hasHeader("cookie"), "write cookie:NAME for each cookie, not the whole header");
  }

  private void add(String item) {
    int colon = item.indexOf(':');
    String name = item.substring(colon + 1);
    switch (colon < 0 ? "query" : item.substring(0, colon)) {
      case "query" -> {
        require(
            name.matches(PARAMETER),
            "expected the names of query parameters, each of which may end in *, or cookie:NAME or header:NAME");
        parameters.add(name);
      }
      case "cookie" -> {
        require(
            name.matches(TOKEN), "expected a cookie's name, which may end in *, as in cookie:_ga*");
        cookies.add(name);
      }
      case "header" -> {
        require(
            name.matches(TOKEN),
            "expected a header's name, which may end in *, as in header:X-App-Version");
        headers.add(name.toLowerCase(Locale.ROOT));
      }
      default ->
          throw new IllegalArgumentException(
              "write cookie:NAME, header:NAME or a query parameter's name; one with a colon in it is written query:NAME");
    }
  }

  /** As they were written. */
  public List<String> items() {
    return items;
  }

  public boolean hasParameters() {
    return !parameters.isEmpty();
  }

  public boolean hasCookies() {
    return !cookies.isEmpty();
  }

  public boolean hasParameter(String name) {
    return matches(parameters, name);
  }

  public boolean hasCookie(String name) {
    return matches(cookies, name);
  }

  /** Takes a name in lower case. */
  public boolean hasHeader(String name) {
    return matches(headers, name);
  }

  private static boolean matches(List<String> patterns, String name) {
    for (String pattern : patterns) {
      boolean isMatch =
          pattern.endsWith("*")
              ? name.regionMatches(0, pattern, 0, pattern.length() - 1)
              : name.equals(pattern);
      if (isMatch) {
        return true;
      }
    }
    return false;
  }
}
