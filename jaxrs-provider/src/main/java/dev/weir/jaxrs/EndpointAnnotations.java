package dev.weir.jaxrs;

import dev.weir.spi.FrontEnd.AnnotatedRules;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.spi.RequestHandler.Endpoint;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the annotations say of each resource method. Each is read once. */
final class EndpointAnnotations {
  private static final Pattern VARIABLE = Pattern.compile("(?i)(?<![:\\w-])path *: *([\\w.-]+)");

  private final AnnotatedRules annotatedRules;
  private final Map<ResourceMethod, Endpoint> known = new ConcurrentHashMap<>();

  EndpointAnnotations(AnnotatedRules annotatedRules) {
    this.annotatedRules = annotatedRules;
  }

  /** The rules of the matched method, or else of the nearest annotated locator that led to it. */
  Endpoint of(ContainerRequestContext request, RestRuntime runtime) {
    Endpoint endpoint = of(runtime.method(request));
    if (endpoint == Endpoint.PLAIN) {
      for (ResourceMethod locator : runtime.locators(request)) {
        Endpoint outer = of(locator);
        if (outer != Endpoint.PLAIN) {
          return outer;
        }
      }
    }
    return endpoint;
  }

  Endpoint of(ResourceMethod method) {
    Endpoint endpoint = known.get(method);
    return endpoint != null ? endpoint : known.computeIfAbsent(method, this::read);
  }

  private Endpoint read(ResourceMethod method) {
    try {
      return method
          .nearest(EndpointAnnotations::isAnnotated)
          .map(element -> read(method, element))
          .orElse(Endpoint.PLAIN);
    } catch (IllegalArgumentException e) {
      throw cannotStart(e);
    }
  }

  static IllegalStateException cannotStart(IllegalArgumentException mistake) {
    return new IllegalStateException("Weir cannot start. " + mistake.getMessage(), mistake);
  }

  private static boolean isAnnotated(AnnotatedElement element) {
    return element.isAnnotationPresent(NoRateLimit.class) || namesRules(element);
  }

  static boolean namesRules(AnnotatedElement element) {
    return element.isAnnotationPresent(UseRule.class)
        || element.getAnnotationsByType(RateLimit.class).length > 0;
  }

  private Endpoint read(ResourceMethod method, AnnotatedElement element) {
    String on = element instanceof Class<?> type ? " on " + type.getName() + ", for " : " on ";
    String place = on + method;
    if (element.isAnnotationPresent(NoRateLimit.class)) {
      if (namesRules(element)) {
        throw new IllegalArgumentException(
            "@NoRateLimit" + place + ": it cannot stand beside @RateLimit or @UseRule; keep one.");
      }
      return Endpoint.UNLIMITED;
    }
    List<String> rules = new ArrayList<>();
    for (RateLimit limit : element.getAnnotationsByType(RateLimit.class)) {
      String name = limit.name();
      if (name.isEmpty()) {
        name = method.ruleName() + (rules.isEmpty() ? "" : "-" + (rules.size() + 1));
      }
      checkVariables(limit, method, place);
      rules.add(annotatedRules.declare(name, settings(limit, "@RateLimit" + place)));
    }
    UseRule use = element.getAnnotation(UseRule.class);
    if (use != null) {
      annotatedRules.refer(List.of(use.value()), "@UseRule" + place);
      rules.addAll(List.of(use.value()));
    }
    return new Endpoint(method.ruleName(), rules);
  }

  private static List<Parameter> settings(RateLimit limit, String place) {
    var settings = new ArrayList<>(List.of(new Parameter("limit", limit.value(), place)));
    Stream.of(
            Map.entry("by", limit.by()),
            Map.entry("cost", limit.cost()),
            Map.entry("fallback", limit.fallback()),
            Map.entry("cache-ignore", limit.cacheIgnore()))
        .filter(entry -> !entry.getValue().isEmpty())
        .forEach(entry -> settings.add(new Parameter(entry.getKey(), entry.getValue(), place)));
    return settings;
  }

  /** A sub-resource is left alone, as its variables may be those of any locator. */
  private static void checkVariables(RateLimit limit, ResourceMethod method, String place) {
    if (method.supertypes().noneMatch(type -> type.isAnnotationPresent(Path.class))) {
      return;
    }
    for (Matcher variable = VARIABLE.matcher(limit.by()); variable.find(); ) {
      String name = variable.group(1);
      Pattern declared = Pattern.compile("\\{\\s*" + Pattern.quote(name) + "\\s*[:}]");
      if (method.nearest(element -> declared.matcher(template(element)).find()).isEmpty()) {
        throw new IllegalArgumentException(
            "@RateLimit%s: by: \"%s\": path:%s needs {%3$s} in the resource's @Path."
                .formatted(place, limit.by(), name));
      }
    }
  }

  private static String template(AnnotatedElement element) {
    Path path = element.getAnnotation(Path.class);
    return path == null ? "" : path.value();
  }
}
