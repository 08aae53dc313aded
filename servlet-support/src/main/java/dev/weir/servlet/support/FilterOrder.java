package dev.weir.servlet.support;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import dev.weir.servlet.support.ContainerSettings.FilterMapping;
import dev.weir.spi.FrontEnd.ChainLink;
import dev.weir.spi.FrontEnd.ChainLink.Kind;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.Registration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells an application's filters and servlets apart, and puts them in the order of a request. */
final class FilterOrder {
  private static final String REST_RUNTIMES =
      "org\\.(glassfish\\.jersey|jboss\\.resteasy|apache\\.cxf)\\..*";

  /** Filters that are themselves the application, and pass on only what they do not know. */
  private static final String ANSWERING_FILTERS =
      String.join(
          "|",
          "org.apache.struts2.*.Struts(PrepareAnd)?ExecuteFilter",
          "org.apache.wicket.protocol.http.WicketFilter",
          "com.google.inject.servlet.GuiceFilter",
          "spark.servlet.SparkFilter",
          "org.apache.tapestry5.*TapestryFilter");

  /** Spring's is a general proxy, and so is known only by its name. */
  private static final String SPRING_SECURITY = "springSecurityFilterChain";

  private static final String SIGN_IN_FILTERS = "org.apache.shiro.web.servlet.AbstractShiroFilter";

  private FilterOrder() {}

  /** Empty for a context that knows of no filter, as a test's mock does. */
  static List<ChainLink> of(ServletContext context, @Nullable ContainerSettings container) {
    if (context.getFilterRegistrations().isEmpty()) {
      return List.of();
    }
    Map<String, Kind> kinds = new HashMap<>();
    context
        .getFilterRegistrations()
        .forEach((name, filter) -> kinds.compute(name, (n, none) -> kindOf(filter)));
    List<FilterMapping> mappings =
        (container != null ? container.mappings().stream() : guessMappings(context, kinds))
            .filter(each -> kinds.containsKey(each.filter()) && each.isFor(DispatcherType.REQUEST))
            .toList();
    List<ChainLink> servlets = servlets(context);
    var links = new ArrayList<ChainLink>();
    for (FilterMapping mapping : mappings) {
      add(mapping.filter(), kinds, mapping.urlPatterns().stream(), links);
    }
    // Filters that are mapped by servlet name run after all that are mapped by path.
    for (FilterMapping mapping : mappings) {
      Stream<String> patterns =
          mapping.servlets().contains("*")
              ? Stream.of("/*")
              : servlets.stream()
                  .filter(s -> mapping.servlets().contains(s.name()))
                  .map(ChainLink::pattern);
      add(mapping.filter(), kinds, patterns, links);
    }
    links.addAll(servlets);
    return links;
  }

  private static void add(
      String filter, Map<String, Kind> kinds, Stream<String> patterns, List<ChainLink> links) {
    Kind kind = kinds.get(filter);
    if (kind != null) {
      patterns.forEach(pattern -> links.add(new ChainLink(kind, filter, pattern)));
    }
  }

  /** Where the container does not tell the order, it is taken to be the one that works. */
  private static Stream<FilterMapping> guessMappings(
      ServletContext context, Map<String, Kind> kinds) {
    return kinds.entrySet().stream()
        .sorted(Map.Entry.comparingByValue())
        .map(entry -> context.getFilterRegistrations().get(entry.getKey()))
        .map(
            filter ->
                new FilterMapping(
                    filter.getName(),
                    List.copyOf(filter.getUrlPatternMappings()),
                    // Some containers leave a mapping to "*" out.
                    filter.getUrlPatternMappings().isEmpty()
                            && filter.getServletNameMappings().isEmpty()
                        ? List.of("*")
                        : List.copyOf(filter.getServletNameMappings()),
                    List.of()));
  }

  /** An exact path wins, then the longest prefix, then an extension, then the default servlet. */
  private static List<ChainLink> servlets(ServletContext context) {
    var links = new ArrayList<ChainLink>();
    for (ServletRegistration servlet : context.getServletRegistrations().values()) {
      Kind kind = isRestRuntime(servlet) ? Kind.REST_SERVLET : Kind.SERVLET;
      servlet.getMappings().forEach(p -> links.add(new ChainLink(kind, servlet.getName(), p)));
    }
    return links.stream()
        .sorted(comparing(ChainLink::pattern, comparingInt(FilterOrder::precedence).reversed()))
        .map(
            link ->
                link.pattern().equals("/") ? new ChainLink(link.kind(), link.name(), "/*") : link)
        .toList();
  }

  private static int precedence(String pattern) {
    if (pattern.endsWith("/*")) {
      return pattern.length();
    }
    return pattern.equals("/") ? 0 : pattern.startsWith("*.") ? 1 : Integer.MAX_VALUE;
  }

  private static @Nullable Kind kindOf(FilterRegistration filter) {
    if (isWeirFilter(filter)) {
      return Kind.WEIR_FILTER;
    }
    if (isLastFilter(filter)) {
      return Kind.LAST_FILTER;
    }
    if (SPRING_SECURITY.equals(filter.getName()) || extendsAny(filter, SIGN_IN_FILTERS)) {
      return Kind.SIGN_IN_FILTER;
    }
    if (isRestRuntime(filter)) {
      return Kind.REST_FILTER;
    }
    return extendsAny(filter, ANSWERING_FILTERS) ? Kind.ANSWERING_FILTER : null;
  }

  static boolean isWeirFilter(Registration filter) {
    return "dev.weir.servlet.WeirFilter".equals(filter.getClassName());
  }

  static boolean isLastFilter(@Nullable Registration filter) {
    return filter != null && "dev.weir.servlet.LastFilter".equals(filter.getClassName());
  }

  static boolean isRestRuntime(Registration filterOrServlet) {
    return extendsAny(filterOrServlet, REST_RUNTIMES);
  }

  private static boolean extendsAny(Registration registration, String classNames) {
    try {
      String name = registration.getClassName();
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      Class<?> type = name == null ? null : Class.forName(name, false, loader);
      while (type != null && !type.getName().matches(classNames)) {
        type = type.getSuperclass();
      }
      return type != null;
    } catch (ClassNotFoundException | LinkageError e) {
      return false; // One of the container's own, which it hides, or one that will never run.
    }
  }
}
