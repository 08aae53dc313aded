package dev.weir.jaxrs;

import dev.weir.Deployment;
import dev.weir.config.Resources;
import dev.weir.config.WebApplication;
import dev.weir.http.Request;
import dev.weir.spi.ThrottledLog;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A web application, whose Weir the provider shares with any servlet filters. */
final class ServletHost extends Host {
  private final @Nullable ServletContext context;
  private final String runtimePackage;
  private final Map<String, Boolean> servlets = new ConcurrentHashMap<>();

  private ServletHost(@Nullable ServletContext context, String runtimePackage) {
    this.context = context;
    this.runtimePackage = runtimePackage;
  }

  /** The host whose context the runtime's {@code lookUp} gives, or else the container has given. */
  static Host find(Function<Class<?>, @Nullable Object> lookUp, String runtimePackage) {
    ServletContext context =
        lookUp.apply(ServletContext.class) instanceof ServletContext given
            ? given
            : ContextWatcher.current();
    if (context == null) {
      ThrottledLog.LOG.log(
          Level.WARNING,
          "Weir's JAX-RS provider was shown no servlet context. It reads no /WEB-INF/weir.yaml and no"
              + " context-params, and shares a Weir with a filter only if both are given it.");
    }
    return new ServletHost(context, runtimePackage);
  }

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
    return found;
  }

  @Override
  Deployment deployment() {
    return context == null ? super.deployment() : deployment(context);
  }

  @Override
  boolean hasServletContext() {
    return context != null;
  }

  @Override
  boolean keepsSentUrl() {
    return context != null;
  }

  @Override
  boolean closesWeir() {
    return context != null && ContextWatcher.current() != null;
  }

  @Override
  boolean leadsToRuntime(Request request) {
    HttpServletRequest http = request.unwrap(HttpServletRequest.class);
    String servlet = http == null ? null : http.getHttpServletMapping().getServletName();
    if (http == null || servlet == null) {
      return false;
    }
    Boolean known = servlets.get(servlet);
    return known != null
        ? known
        : servlets.computeIfAbsent(servlet, name -> isOfRuntime(http.getServletContext(), name));
  }

  private boolean isOfRuntime(ServletContext context, String servlet) {
    ServletRegistration registration = context.getServletRegistration(servlet);
    if (registration == null || registration.getClassName() == null) {
      return false;
    }
    try {
      Class<?> type = Class.forName(registration.getClassName(), false, context.getClassLoader());
      while (type != null && !type.getName().startsWith(runtimePackage)) {
        type = type.getSuperclass();
      }
      return type != null;
    } catch (ClassNotFoundException e) {
      return false; // One of the container's own, which it hides.
    }
  }
}
