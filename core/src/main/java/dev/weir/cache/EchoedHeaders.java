package dev.weir.cache;

import dev.weir.address.Address;
import dev.weir.cache.OrdinaryHeaders.Category;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the request headers whose values appear in a response. Every request has an address and a
 * {@code User-Agent}, so these cannot rule sharing out. But a page that shows them must only go to
 * callers who send the same.
 */
final class EchoedHeaders {
  private static final Pattern ADDRESS =
      Pattern.compile(
          "\\d{1,3}(?:\\.\\d{1,3}){3}|(?:\\p{XDigit}{0,4}:){2,7}\\p{XDigit}{1,4}+(?!\\.)");
  private static final Pattern ORIGIN = Pattern.compile("^[\\w+.-]++://([^/?:]*+)[^/?]*+");

  /** A header with more values is assumed to be echoed, so that it cannot make the search slow. */
  private static final int MAX_ADDRESSES = 16;

  private static final int MAX_TEXTS = 64;

  private EchoedHeaders() {}

  /**
   * The names of the request's headers that the response repeats, and {@link CallerIdentity#PEER}.
   */
  static Set<String> in(ResponseSearch response, CallerIdentity identity, String url) {
    Map<String, Predicate<String>> tests = new HashMap<>();
    tests.put(CallerIdentity.PEER, forAddresses(identity.headers(CallerIdentity.PEER)));
    identity
        .names(Category.ADDRESS)
        .forEach(name -> tests.put(name, forAddresses(identity.headers(name))));
    for (String name : identity.names(Category.PERSONAL)) {
      tests.put(name, forTexts(texts(name, String.join(",", identity.headers(name)), url)));
    }
    return response.find(tests);
  }

  /** What a page may take from a header. */
  private static Stream<String> texts(String name, String value, String url) {
    return switch (name) {
      case "baggage", "x-akamai-edgescape" -> members(value, "[,;]");
      case "referer" -> ofReferer(value, url);
      default -> Stream.of(value);
    };
  }

  /** Each {@code name=value} of a list, and each value but those that any JSON has. */
  private static Stream<String> members(String list, String separator) {
    return Stream.of(list.split(separator))
        .flatMap(member -> Stream.of(member, member.substring(member.indexOf('=') + 1)))
        .map(String::strip)
        .filter(text -> !text.matches("true|false|null"));
  }

  /** A page links to its own host, to itself and to the pages above it for everyone. */
  private static Stream<String> ofReferer(String referer, String url) {
    Matcher origin = ORIGIN.matcher(referer);
    String host = origin.find() ? origin.group(1) : "";
    String rest = origin.replaceFirst("");
    String query = rest.contains("?") ? rest.substring(rest.indexOf('?') + 1) : "";
    Stream<String> parts =
        Stream.concat(Stream.of(host), members(query, "&")).filter(part -> !url.contains(part));
    boolean isAbove = ORIGIN.matcher(url).replaceFirst("").startsWith(rest);
    return isAbove ? parts : Stream.concat(Stream.of(referer), parts);
  }

  private static Predicate<String> forTexts(Stream<String> texts) {
    List<Predicate<String>> tests =
        texts.limit(MAX_TEXTS + 1).map(ResponseSearch::forText).toList();
    return part -> tests.size() > MAX_TEXTS || tests.stream().anyMatch(test -> test.test(part));
  }

  private static Predicate<String> forAddresses(List<String> lines) {
    Set<String> addresses = new HashSet<>();
    for (Matcher found = ADDRESS.matcher(String.join(",", lines)); found.find(); ) {
      Address address = Address.parse(found.group());
      addresses.add(found.group());
      addresses.add(address == null ? found.group() : address.toString());
      if (addresses.size() > MAX_ADDRESSES) {
        return part -> true;
      }
    }
    return part -> addresses.stream().anyMatch(address -> hasAddress(part, address));
  }

  /** Not within a longer number, nor as the host of a link. */
  private static boolean hasAddress(String part, String address) {
    for (int at = part.indexOf(address); at >= 0; at = part.indexOf(address, at + 1)) {
      if (!isDigit(part, at - 1)
          && !isDigit(part, at + address.length())
          && !part.startsWith("//", at - 2)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isDigit(String part, int at) {
    return at >= 0 && at < part.length() && Character.isDigit(part.charAt(at));
  }
}
