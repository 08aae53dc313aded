package dev.weir.servlet;

import dev.weir.FrontEnds;
import dev.weir.Weir;
import dev.weir.config.Resources;
import dev.weir.config.Setting;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Keeps a web application's one Weir in its context. */
final class Application {
  private static final String WEIR = Weir.class.getName();
  private static final String OWNED = WEIR + ".owned";
  private static final String PREFIX = "weir.";

  private Application() {}

  static synchronized Weir weir(ServletContext context, FilterConfig... starting) {
    if (context.getAttribute(WEIR) instanceof Weir weir) {
      return weir;
    }
    // Filters start in no set order, so the first reads the parameters of all.
    Map<String, List<Setting>> filters = new TreeMap<>();
    for (FilterRegistration filter : context.getFilterRegistrations().values()) {
      if (WeirFilter.class.getName().equals(filter.getClassName())) {
        filters.put(
            filter.getName(),
            parameters(
                filter.getName(), filter.getInitParameters().keySet(), filter::getInitParameter));
      }
    }
    for (FilterConfig filter : starting) {
      filters.put(filter.getFilterName(), parameters(filter));
    }
    var clock = (InstantSource) context.getAttribute(WeirFilter.CLOCK);
    Weir weir =
        FrontEnds.build(new Resources(context::getResource), parameters(context), filters, clock);
    context.setAttribute(WEIR, weir);
    context.setAttribute(OWNED, weir);
    return weir;
  }

  /** Makes a Weir that Java code has built the application's, unless that has one. */
  static synchronized Weir adopt(ServletContext context, Weir weir) {
    if (context.getAttribute(WEIR) == null) {
      context.setAttribute(WEIR, weir);
    }
    return weir;
  }

  /** Closes the Weir if it was built here. It stays in place, so that none is built again. */
  static void close(ServletContext context) {
    if (context.getAttribute(OWNED) instanceof Weir weir) {
      weir.close();
    }
  }

  static List<Setting> parameters(FilterConfig filter) {
    return parameters(
        filter.getFilterName(),
        Collections.list(filter.getInitParameterNames()),
        filter::getInitParameter);
  }

  private static List<Setting> parameters(
      String filter, Collection<String> keys, UnaryOperator<String> values) {
    String place = "init-param of filter \"" + filter + '"';
    return keys.stream().sorted().map(key -> Setting.of(key, values.apply(key), place)).toList();
  }

  private static List<Setting> parameters(ServletContext context) {
    return Collections.list(context.getInitParameterNames()).stream()
        .filter(name -> name.startsWith(PREFIX))
        .sorted()
        .map(
            name ->
                Setting.of(
                    name.substring(PREFIX.length()),
                    context.getInitParameter(name),
                    "context-param " + name))
        .toList();
  }
}
