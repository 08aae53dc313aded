package dev.weir.servlet.support;

import dev.weir.servlet.support.ContainerSettings.FilterMapping;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.ChainLink;
import dev.weir.spi.FrontEnd.Mapping;
import dev.weir.spi.FrontEnd.WebSockets;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A web application as its servlets and filters describe it at one moment: which paths lead to
 * Weir. Where that cannot be known, every path may.
 */
final class ServletApplication implements FrontEnd.Application {
  /** Filters that are known not to call a WeirFilter. */
  private static final String NO_DELEGATES =
      "(dev\\.weir\\.servlet|org\\.apache\\.(tomcat|catalina)|org\\.eclipse\\.jetty)\\..*";

  private final String contextPath;
  private final @Nullable ContainerSettings container;
  private final @Nullable WebSockets webSockets;
  private final List<ChainLink> chain;
  private final Map<String, List<String>> servlets = new HashMap<>();
  private final Map<String, List<Mapping>> filters = new HashMap<>();
  private final List<Mapping> otherFilters = new ArrayList<>();
  private final List<Mapping> rest = new ArrayList<>();
  private final List<String> consolePatterns = new ArrayList<>();

  ServletApplication(
      ServletContext context, @Nullable WebSockets webSockets, boolean haveAllFiltersStarted) {
    this.contextPath = Objects.requireNonNullElse(context.getContextPath(), "");
    this.container = ContainerSettings.of(context);
    this.webSockets = webSockets;
    // A filter that has yet to start may be the one that decides a rule.
    this.chain = haveAllFiltersStarted ? FilterOrder.of(context, container) : List.of();
    // Servlets first, as a filter may be mapped to one.
    context.getServletRegistrations().values().forEach(this::addServlet);
    context.getFilterRegistrations().values().forEach(this::addFilter);
  }

  private void addServlet(ServletRegistration servlet) {
    // The default servlet gets whatever no other does.
    List<String> patterns =
        servlet.getMappings().stream().map(p -> p.equals("/") ? "/*" : p).toList();
    servlets.put(servlet.getName(), patterns);
    if (ServletDeployment.isConsole(servlet)) {
      consolePatterns.addAll(patterns);
    } else if (FilterOrder.isRestRuntime(servlet)) {
      patterns.forEach(pattern -> rest.add(new Mapping(pattern, false)));
    }
  }

  private void addFilter(FilterRegistration filter) {
    String className = filter.getClassName();
    if (FilterOrder.isWeirFilter(filter)) {
      filters.put(filter.getName(), mappings(filter));
    } else if (FilterOrder.isRestRuntime(filter)) {
      rest.addAll(mappings(filter));
    } else if (!String.valueOf(className).matches(NO_DELEGATES)) {
      otherFilters.addAll(mappings(filter));
    }
  }

  private List<Mapping> mappings(FilterRegistration filter) {
    if (container == null) {
      // Other containers differ on "/", and may leave a pattern such as "*" out.
      Collection<String> patterns = filter.getUrlPatternMappings();
      return patterns.isEmpty()
              || patterns.contains("/")
              || !filter.getServletNameMappings().isEmpty()
          ? Mapping.ALL
          : patterns.stream().map(pattern -> new Mapping(pattern, true)).toList();
    }
    var found = new ArrayList<Mapping>();
    for (FilterMapping mapping : container.mappings()) {
      boolean seesForwards =
          mapping.isFor(DispatcherType.FORWARD) || mapping.isFor(DispatcherType.ASYNC);
      boolean seesRequests = mapping.isFor(DispatcherType.REQUEST);
      if (mapping.filter().equals(filter.getName()) && (seesRequests || seesForwards)) {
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

  @Override
  public String contextPath() {
    return contextPath;
  }

  @Override
  public boolean hasSureMappings() {
    return true;
  }

  @Override
  public Map<String, List<Mapping>> filters() {
    return filters;
  }

  @Override
  public List<Mapping> otherFilters() {
    return otherFilters;
  }

  @Override
  public List<ChainLink> chain() {
    return chain;
  }

  @Override
  public List<Mapping> providerMappings() {
    return rest.isEmpty() ? FrontEnd.Application.super.providerMappings() : rest;
  }

  @Override
  public List<String> consolePatterns() {
    return consolePatterns;
  }

  @Override
  public String login() {
    return container == null ? "" : container.login();
  }

  @Override
  public @Nullable WebSockets webSockets() {
    return webSockets;
  }
}
