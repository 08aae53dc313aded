package dev.weir.config;

import dev.weir.config.ContainerSettings.FilterMapping;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a front end has found out about the application that it starts in: which paths lead to Weir.
 * Where that cannot be known, every path may.
 */
public final class WebApplication {
  /** A {@code url-pattern} that leads to a front end, and whether it does so on a forward. */
  record Mapping(String pattern, boolean seesForwards) {}

  private static final List<Mapping> UNKNOWN = List.of(new Mapping("/*", true));
  private static final String REST_RUNTIMES =
      "org\\.(glassfish\\.jersey|jboss\\.resteasy|apache\\.cxf)\\..*";

  private static final String NO_DELEGATES =
      "(dev\\.weir\\.servlet|org\\.apache\\.(tomcat|catalina)|org\\.eclipse\\.jetty)\\..*";

  final String contextPath;
  final boolean isInContainer;
  final boolean knowsAddresses;
  final Set<String> weirFilters = new TreeSet<>();
  final List<String> consolePatterns = new ArrayList<>();

  /** Of filters that may call a WeirFilter which has yet to start, as a delegating one does. */
  final List<Mapping> otherFilters = new ArrayList<>();

  /** Set by a filter: whether the container has WebSocket. */
  @Nullable Boolean hasWebSocket;

  /** By their paths, whether the WebSocket endpoints so far have Weir's configurator. */
  Map<String, Boolean> endpoints = Map.of();

  private final @Nullable ContainerSettings container;
  private final Map<String, List<String>> servlets = new HashMap<>();
  private final Map<String, List<Mapping>> filters = new HashMap<>();
  private final List<Mapping> rest = new ArrayList<>();

  /** An application in a servlet container. Add its servlets, and then its filters. */
  public WebApplication(
      @Nullable String contextPath,
      Object servletContext,
      Function<String, @Nullable Object> attributes) {
    this.contextPath = contextPath == null ? "" : contextPath;
    this.isInContainer = true;
    this.knowsAddresses = true;
    this.container = ContainerSettings.of(servletContext, attributes);
  }

  /**
   * A JAX-RS application on a server of its own.
   *
   * @param basePath where it is served, which is known only from its first request on
   */
  public WebApplication(boolean knowsAddresses, String basePath) {
    this.contextPath = "";
    this.isInContainer = false;
    this.knowsAddresses = knowsAddresses;
    this.container = null;
    rest.add(new Mapping(basePath.replaceFirst("/?$", "/*"), true));
  }

  public void addServlet(String name, @Nullable String className, Collection<String> urlPatterns) {
    // The default servlet gets whatever no other does.
    List<String> patterns = urlPatterns.stream().map(p -> p.equals("/") ? "/*" : p).toList();
    servlets.put(name, patterns);
    if (String.valueOf(className).startsWith("dev.weir.console.")) {
      consolePatterns.addAll(patterns);
    } else if (isRestRuntime(className)) {
      patterns.forEach(pattern -> rest.add(new Mapping(pattern, false)));
    }
  }

  public void addFilter(
      String name,
      @Nullable String className,
      Collection<String> urlPatterns,
      Collection<String> servletNames) {
    Collection<String> known = servletNames.isEmpty() ? urlPatterns : List.of();
    if ("dev.weir.servlet.WeirFilter".equals(className)) {
      weirFilters.add(name);
      filters.put(name, mappings(name, known));
    } else if (isRestRuntime(className)) {
      rest.addAll(mappings(name, known));
    } else if (!String.valueOf(className).matches(NO_DELEGATES)) {
      otherFilters.addAll(mappings(name, known));
    }
  }

  /** Says whether the container has WebSocket, and which endpoints have Weir's configurator. */
  public void setWebSocket(boolean hasWebSocket, Map<String, Boolean> endpoints) {
    this.hasWebSocket = hasWebSocket;
    this.endpoints = endpoints;
  }

  /** Whether a filter has made this, and so knows all that the provider would. */
  public boolean isFromFilter() {
    return hasWebSocket != null;
  }

  private List<Mapping> mappings(String filter, Collection<String> urlPatterns) {
    if (container == null) {
      // Other containers differ on "/", and may leave a pattern such as "*" out.
      return urlPatterns.isEmpty() || urlPatterns.contains("/")
          ? UNKNOWN
          : urlPatterns.stream().map(pattern -> new Mapping(pattern, true)).toList();
    }
    var found = new ArrayList<Mapping>();
    for (FilterMapping mapping : container.mappings()) {
      List<String> dispatchers = mapping.dispatchers();
      boolean seesForwards = dispatchers.contains("FORWARD") || dispatchers.contains("ASYNC");
      boolean seesRequests = dispatchers.isEmpty() || dispatchers.contains("REQUEST");
      if (mapping.filter().equals(filter) && (seesRequests || seesForwards)) {
        var patterns = new ArrayList<>(mapping.urlPatterns());
        for (String servlet : mapping.servlets()) {
          patterns.addAll(
              servlet.equals("*") ? List.of("/*") : servlets.getOrDefault(servlet, List.of()));
        }
        patterns.forEach(pattern -> found.add(new Mapping(pattern, seesForwards)));
      }
    }
    return found;
  }

  private static boolean isRestRuntime(@Nullable String className) {
    try {
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      Class<?> type = className == null ? null : Class.forName(className, false, loader);
      while (type != null && !type.getName().matches(REST_RUNTIMES)) {
        type = type.getSuperclass();
      }
      return type != null;
    } catch (ClassNotFoundException | LinkageError e) {
      return false; // One of the container's own, which it hides, or one that will never run.
    }
  }

  /** A filter that a framework calls in its own way has no registration. */
  List<Mapping> filterMappings(String filter) {
    return filters.getOrDefault(filter, UNKNOWN);
  }

  List<Mapping> providerMappings() {
    return rest.isEmpty() ? List.of(new Mapping("/*", false)) : rest;
  }

  /** The container's own login, as {@code FORM}; else an empty text. */
  String login() {
    return container == null ? "" : container.login();
  }
}
