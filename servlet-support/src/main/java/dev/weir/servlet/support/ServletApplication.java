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
 *
 * @param rest the mappings of its JAX-RS runtime, if Weir has recognized one
 */
record ServletApplication(
    String contextPath,
    String login,
    Map<String, List<Mapping>> filters,
    List<Mapping> otherFilters,
    List<Mapping> rest,
    List<ChainLink> chain,
    List<String> consolePatterns,
    @Nullable WebSockets webSockets)
    implements FrontEnd.Application {
  /** Filters that are known not to call a WeirFilter. */
  private static final String NO_DELEGATES =
      "(dev\\.weir\\.servlet|org\\.apache\\.(tomcat|catalina)|org\\.eclipse\\.jetty)\\..*";

  static ServletApplication of(
      ServletContext context, @Nullable WebSockets webSockets, boolean haveAllFiltersStarted) {
    ContainerSettings container = ContainerSettings.of(context);
    var rest = new ArrayList<Mapping>();

    var servlets = new HashMap<String, List<String>>();
    var consolePatterns = new ArrayList<String>();
    for (ServletRegistration servlet : context.getServletRegistrations().values()) {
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

    var filters = new HashMap<String, List<Mapping>>();
    var otherFilters = new ArrayList<Mapping>();
    for (FilterRegistration filter : context.getFilterRegistrations().values()) {
      if (FilterOrder.isWeirFilter(filter)) {
        filters.put(filter.getName(), mappings(filter, container, servlets));
      } else if (FilterOrder.isRestRuntime(filter)) {
        rest.addAll(mappings(filter, container, servlets));
      } else if (!String.valueOf(filter.getClassName()).matches(NO_DELEGATES)) {
        otherFilters.addAll(mappings(filter, container, servlets));
      }
    }

    String contextPath = Objects.requireNonNullElse(context.getContextPath(), "");
    String login = container == null ? "" : container.login();
    // A filter that has yet to start may be the one that decides a rule.
    List<ChainLink> chain = haveAllFiltersStarted ? FilterOrder.of(context, container) : List.of();
    return new ServletApplication(
        contextPath, login, filters, otherFilters, rest, chain, consolePatterns, webSockets);
  }

  /** {@code servlets} has each servlet's patterns, as a filter may be mapped to a servlet. */
  private static List<Mapping> mappings(
      FilterRegistration filter,
      @Nullable ContainerSettings container,
      Map<String, List<String>> servlets) {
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
  public boolean hasSureMappings() {
    return true;
  }

  @Override
  public List<Mapping> providerMappings() {
    return rest.isEmpty() ? FrontEnd.Application.super.providerMappings() : rest;
  }
}
