package dev.weir.servlet;

import dev.weir.Deployment;
import dev.weir.Weir;
import dev.weir.config.Resources;
import dev.weir.config.Setting;
import dev.weir.config.WebApplication;
import dev.weir.websocket.Endpoints;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** A web application as Weir's filters see it. */
final class Application {
  private Application() {}

  static Deployment deployment(ServletContext context) {
    return new Deployment(
        context::getAttribute,
        context::setAttribute,
        Collections.list(context.getInitParameterNames()),
        context::getInitParameter,
        Resources.Web.of(context::getResource, context::getRealPath),
        () -> describe(context));
  }

  private static WebApplication describe(ServletContext context) {
    var found = new WebApplication(context.getContextPath(), context, context::getAttribute);
    for (ServletRegistration servlet : context.getServletRegistrations().values()) {
      found.addServlet(servlet.getName(), servlet.getClassName(), servlet.getMappings());
    }
    for (FilterRegistration filter : context.getFilterRegistrations().values()) {
      found.addFilter(
          filter.getName(),
          filter.getClassName(),
          filter.getUrlPatternMappings(),
          filter.getServletNameMappings());
    }
    found.setWebSocket(Endpoints.hasContainer(context), Endpoints.of(context));
    return found;
  }

  static Weir weir(ServletContext context) {
    return deployment(context).weir(() -> filters(context));
  }

  static Weir weir(ServletContext context, FilterConfig starting) {
    Deployment deployment = deployment(context);
    return deployment.describeTo(deployment.weir(() -> filters(context, starting)));
  }

  private static Map<String, List<Setting>> filters(
      ServletContext context, FilterConfig... starting) {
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
    return filters;
  }

  /**
   * The console keeps rules off its paths when it starts, which must be before a rule can refuse
   * its first request. An embedded server, as Spring Boot's, does not run its own initializer.
   */
  static void startConsoleEarly(ServletContext context) {
    for (ServletRegistration servlet : context.getServletRegistrations().values()) {
      if (String.valueOf(servlet.getClassName()).startsWith("dev.weir.console.")
          && servlet instanceof ServletRegistration.Dynamic changeable) {
        changeable.setLoadOnStartup(1);
      }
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
}
