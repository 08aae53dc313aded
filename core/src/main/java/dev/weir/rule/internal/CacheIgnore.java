package dev.weir.rule.internal;

import static dev.weir.rule.internal.Preconditions.require;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The query parameters, cookies and headers that make no difference to a response. */
public final class CacheIgnore {
  public static final CacheIgnore NOTHING = new CacheIgnore(List.of());

  private static final Pattern PARAMETER = Pattern.compile("[^\\s*=&?]+\\*?|\\*");
  private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'+.^`|~-]+\\*?|\\*");

  private final List<String> items;
  private final List<String> parameters;
  private final List<String> cookies;
  private final List<String> headers;

  /** Takes items as {@code utm_*}, {@code cookie:_ga*} and {@code header:X-App-Version}. */
  public CacheIgnore(List<String> items) {
    items.forEach(CacheIgnore::check);
    this.items = items;
    parameters = names("query");
    cookies = names("cookie");
    headers = names("header").stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    require(
        !hasHeader("authorization"),
        "Authorization always names a caller; send Cache-Control: public with a response that anyone may have");
    require(!hasHeader("cookie"), "write cookie:NAME for each cookie, not the whole header");
  }

  private static void check(String item) {
    String name = name(item);
    switch (kind(item)) {
      case "query" ->
          require(
              PARAMETER.matcher(name).matches(),
              "expected the names of query parameters, each of which may end in *, or cookie:NAME or header:NAME");
      case "cookie" ->
          require(
              TOKEN.matcher(name).matches(),
              "expected a cookie's name, which may end in *, as in cookie:_ga*");
      case "header" ->
          require(
              TOKEN.matcher(name).matches(),
              "expected a header's name, which may end in *, as in header:X-App-Version");
      default ->
          throw new IllegalArgumentException(
              "write cookie:NAME, header:NAME or a query parameter's name; one with a colon in it is written query:NAME");
    }
  }

  private static String kind(String item) {
    return item.contains(":") ? item.substring(0, item.indexOf(':')) : "query";
  }

  private static String name(String item) {
    return item.substring(item.indexOf(':') + 1);
  }

  private List<String> names(String kind) {
    return items.stream().filter(item -> kind(item).equals(kind)).map(CacheIgnore::name).toList();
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

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CacheIgnore ignore && items.equals(ignore.items);
  }

  @Override
  public int hashCode() {
    return items.hashCode();
  }
}
