package dev.weir.servlet;

import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Parameter;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Reads the init-params of an application's WeirFilters. */
final class FilterParameters {
  private FilterParameters() {}

  /** Each filter with its parameters. Filters start in no set order, so the first reads all. */
  static List<FrontEnd> ofAll(ServletContext context, FilterConfig... starting) {
    Map<String, List<Parameter>> filters = new TreeMap<>();
    for (FilterRegistration filter : context.getFilterRegistrations().values()) {
      if (WeirFilter.class.getName().equals(filter.getClassName())) {
        String name = filter.getName();
        filters.put(
            name, read(name, filter.getInitParameters().keySet(), filter::getInitParameter));
      }
    }
    for (FilterConfig filter : starting) {
      filters.put(filter.getFilterName(), of(filter));
    }
    return filters.entrySet().stream()
        .map(each -> FrontEnd.named(each.getKey()).with(each.getValue()))
        .toList();
  }

  static List<Parameter> of(FilterConfig filter) {
    return read(
        filter.getFilterName(),
        Collections.list(filter.getInitParameterNames()),
        filter::getInitParameter);
  }

  private static List<Parameter> read(
      String filter, Collection<String> keys, UnaryOperator<String> values) {
    String place = "init-param of filter \"" + filter + '"';
    return keys.stream().sorted().map(key -> new Parameter(key, values.apply(key), place)).toList();
  }
}
