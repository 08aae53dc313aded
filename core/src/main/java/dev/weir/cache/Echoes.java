package dev.weir.cache;

import dev.weir.address.Address;
import dev.weir.cache.OrdinaryHeaders.Kind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds what a response repeats of its caller. Every request has an address and a {@code
 * User-Agent}, so these cannot rule sharing out, but a page that shows them is not for others.
 */
final class Echoes {
  private static final Pattern ADDRESS =
      Pattern.compile(
          "\\d{1,3}(?:\\.\\d{1,3}){3}|(?:\\p{XDigit}{0,4}:){2,7}\\p{XDigit}{1,4}+(?!\\.)");
  private static final Pattern ORIGIN = Pattern.compile("^[\\w+.-]++://[^/?]*+");

  /** A header with more is taken to be repeated, so that it cannot make the search long. */
  private static final int MOST_VALUES = 16;

  private Echoes() {}

  /** The names of the request's headers that the response repeats, and {@link Asker#PEER}. */
  static Set<String> in(ResponseSearch response, Asker asker, String url) {
    Map<String, Predicate<String>> tests = new HashMap<>();
    tests.put(Asker.PEER, forAddresses(asker.headers(Asker.PEER)));
    asker.names(Kind.ADDRESS).forEach(name -> tests.put(name, forAddresses(asker.headers(name))));
    for (String name : asker.names(Kind.PERSONAL)) {
      String value = String.join(",", asker.headers(name));
      if (!(name.equals("referer") && tellsNoMoreThan(url, value))) {
        tests.put(name, ResponseSearch.forText(value));
      }
    }
    return response.find(tests);
  }

  /** A page links to other sites, to itself and to the pages above it for everyone. */
  private static boolean tellsNoMoreThan(String url, String referer) {
    return ORIGIN
        .matcher(url)
        .replaceFirst("")
        .startsWith(ORIGIN.matcher(referer).replaceFirst(""));
  }

  private static Predicate<String> forAddresses(List<String> lines) {
    Set<String> addresses = new HashSet<>();
    for (Matcher found = ADDRESS.matcher(String.join(",", lines)); found.find(); ) {
      Address address = Address.parse(found.group());
      addresses.add(found.group());
      addresses.add(address == null ? found.group() : address.toString());
      if (addresses.size() > MOST_VALUES) {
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
