package dev.weir.jaxrs;

import static java.util.Comparator.comparingInt;

import dev.weir.http.Request;
import jakarta.ws.rs.core.UriInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Works out which locators a request has passed, for a runtime that keeps only their objects. */
final class LocatorMatcher {
  private static final Pattern VARIABLE =
      Pattern.compile("\\{[^:{}]*+(?::((?:[^{}]|\\{[^{}]*+})*+))?}");

  private record Locator(
      ResourceMethod method, Pattern pattern, int literals, int variables, int expressions) {
    /** A template may be written with its escapes or without. */
    boolean matches(String step) {
      return pattern.matcher(step).matches()
          || pattern.matcher(Request.decodedPath(step)).matches();
    }
  }

  private final Map<Class<?>, List<Locator>> known = new ConcurrentHashMap<>();

  /** The nearest first. */
  List<ResourceMethod> of(UriInfo uri) {
    List<Object> resources = uri.getMatchedResources();
    if (resources.size() < 2) {
      return List.of();
    }
    // Both lists run backwards. The last path is the root class's, and each locator adds one.
    List<String> paths = uri.getMatchedURIs(false);
    var passed = new ArrayList<ResourceMethod>();
    for (int depth = resources.size() - 2; depth >= 0; depth--) {
      int at = paths.size() - 1 - depth;
      if (at < 1) {
        continue;
      }
      String step = trim(paths.get(at - 1).substring(paths.get(at).length()));
      Class<?> type = resources.get(resources.size() - 1 - depth).getClass();
      known.computeIfAbsent(type, LocatorMatcher::read).stream()
          .filter(locator -> locator.matches(step))
          .findFirst()
          .ifPresent(locator -> passed.add(locator.method));
    }
    return passed;
  }

  /** A class's locators in the order in which matching prefers them. */
  private static List<Locator> read(Class<?> type) {
    return ResourceMethod.allOf(type)
        .filter(ResourceMethod::isLocator)
        .map(LocatorMatcher::compile)
        .sorted(
            comparingInt(Locator::literals)
                .thenComparingInt(Locator::variables)
                .thenComparingInt(Locator::expressions)
                .reversed())
        .toList();
  }

  private static Locator compile(ResourceMethod method) {
    String template = trim(method.path().orElseThrow());
    int variables = 0;
    int expressions = 0;
    var regex = new StringBuilder();
    int end = 0;
    for (Matcher variable = VARIABLE.matcher(template); variable.find(); end = variable.end()) {
      String own = variable.group(1);
      regex.append(Pattern.quote(template.substring(end, variable.start())));
      regex.append(own == null ? "[^/]+" : "(?:" + own.strip() + ")");
      variables++;
      expressions += own == null ? 0 : 1;
    }
    regex.append(Pattern.quote(template.substring(end)));
    int literals = VARIABLE.matcher(template).replaceAll("").length();
    return new Locator(method, Pattern.compile(regex.toString()), literals, variables, expressions);
  }

  private static String trim(String path) {
    int from = path.startsWith("/") ? 1 : 0;
    return path.substring(from, Math.max(from, path.length() - (path.endsWith("/") ? 1 : 0)));
  }
}
