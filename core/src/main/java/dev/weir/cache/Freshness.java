package dev.weir.cache;

import dev.weir.http.Request;
import dev.weir.spi.ResponseListener.Head;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How old a response may get by RFC 9111 and RFC 5861, in microseconds. Where its headers forbid
 * nothing, the rule's {@code max-stale} is the permission that RFC 9111 requires for a stale
 * response.
 *
 * @param age how old it was when its request began
 * @param lifetime the age at which it is stale
 * @param limit the age from which it may not be sent
 */
record Freshness(long age, long lifetime, long limit) {
  static final Freshness UNLIMITED = new Freshness(0, 0, Long.MAX_VALUE);

  private static final long SECOND = 1_000_000;
  private static final long MAX_SECONDS = 1L << 31;
  private static final Pattern DIRECTIVE =
      Pattern.compile(
          "([^\\s,;=\"]++)(?:\\s*+=\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"?|([^\\s,;]*+)))?");

  /** {@code began} is the request's start, since the epoch. */
  static Freshness of(Head head, long began) {
    Map<String, Long> control = directives(head.all().apply("Cache-Control"));
    // Only the application's own Date: the server's says no more than Weir's clock does.
    long date =
        head.own().stream()
            .filter(header -> header.getKey().equalsIgnoreCase("Date"))
            .mapToLong(header -> date(header.getValue(), began))
            .findFirst()
            .orElse(began);
    long age = Math.max(0, began - date) / SECOND * SECOND;
    for (String line : head.all().apply("Age")) {
      age = Math.max(age, seconds(line.split(",", 2)[0].strip()));
    }
    // A private response is kept only for its caller, so it is in no shared cache.
    if (control.containsKey("private")) {
      control.remove("s-maxage");
      control.remove("proxy-revalidate");
    }
    Long stated = control.getOrDefault("s-maxage", control.get("max-age"));
    long lifetime = Math.max(0, stated != null ? stated : expires(head, date) - date);
    boolean isNeverStale =
        control.containsKey("must-revalidate")
            || control.containsKey("proxy-revalidate")
            || control.containsKey("s-maxage");
    long limit = isNeverStale ? lifetime : limit(lifetime, control.get("stale-if-error"));
    return new Freshness(age, lifetime, limit);
  }

  /** The allowed staleness is inclusive, but 0 allows none. */
  private static long limit(long lifetime, @Nullable Long staleness) {
    return staleness == null ? Long.MAX_VALUE : lifetime + (staleness > 0 ? staleness + 1 : 0);
  }

  /** Whether it may be sent so long after its request began. */
  boolean allows(long elapsed) {
    return age + elapsed < limit;
  }

  /** The same, to a request that may set a limit of its own. */
  boolean allows(long elapsed, Request request) {
    if (!allows(elapsed) || request.header("Cache-Control") == null) {
      return allows(elapsed);
    }
    Map<String, Long> control = directives(request.headers("Cache-Control"));
    return age + elapsed < limit(lifetime, control.get("stale-if-error"))
        && age + elapsed < limit(lifetime, control.get("max-stale"));
  }

  /** The smallest value of each directive. A value that is not a number counts as 0. */
  private static Map<String, Long> directives(Collection<String> lines) {
    Map<String, Long> directives = new HashMap<>();
    for (String line : lines) {
      for (Matcher found = DIRECTIVE.matcher(line); found.find(); ) {
        String name = found.group(1).toLowerCase(Locale.ROOT);
        String value = found.group(2) != null ? found.group(2) : found.group(3);
        if (value != null || !name.equals("max-stale")) { // which alone allows any age
          directives.merge(name, value == null ? 0 : seconds(value), Math::min);
        }
      }
    }
    return directives;
  }

  private static long seconds(String text) {
    long seconds = 0;
    for (int i = 0; i < text.length(); i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return 0;
      }
      seconds = Math.min(MAX_SECONDS, 10 * seconds + digit);
    }
    return seconds * SECOND;
  }

  /** An {@code Expires} that is missing or malformed counts as already past. */
  private static long expires(Head head, long date) {
    return head.all().apply("Expires").stream().mapToLong(s -> date(s, date)).min().orElse(date);
  }

  private static long date(String text, long otherwise) {
    try {
      return text.length() < 20 // as the usual 0 and -1, which are not worth an exception
          ? otherwise
          : ZonedDateTime.parse(text.strip(), DateTimeFormatter.RFC_1123_DATE_TIME).toEpochSecond()
              * SECOND;
    } catch (DateTimeParseException e) {
      return otherwise;
    }
  }
}
