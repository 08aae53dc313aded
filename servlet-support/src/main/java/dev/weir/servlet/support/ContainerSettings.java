package dev.weir.servlet.support;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the Servlet API does not tell: a filter's dispatchers, and the container's login. It is read
 * from Tomcat and Jetty by their public methods, as a WAR cannot link to their classes.
 *
 * @param login the {@code auth-method} in upper case, or an empty text
 */
record ContainerSettings(List<FilterMapping> mappings, String login) {
  /** The context attribute that only Tomcat has, and that leads to its own objects. */
  static final String TOMCAT_RESOURCES = "org.apache.catalina.resources";

  /** No dispatcher means {@code REQUEST}. */
  record FilterMapping(
      String filter, List<String> urlPatterns, List<String> servlets, List<String> dispatchers) {
    boolean isFor(DispatcherType type) {
      return dispatchers.isEmpty()
          ? type == DispatcherType.REQUEST
          : dispatchers.contains(type.name());
    }
  }

  /** Returns null for any other container. */
  static @Nullable ContainerSettings of(ServletContext context) {
    try {
      Object resources = context.getAttribute(TOMCAT_RESOURCES);
      return resources != null
          ? ofTomcat(get(resources, "getContext"))
          : ofJetty(get(get(context, "getContext"), "getServletContextHandler"));
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  private static ContainerSettings ofTomcat(@Nullable Object context)
      throws ReflectiveOperationException {
    var mappings = new ArrayList<FilterMapping>();
    for (Object mapping : items(get(context, "findFilterMaps"))) {
      boolean isForAllPaths = Boolean.TRUE.equals(get(mapping, "getMatchAllUrlPatterns"));
      boolean isForAllServlets = Boolean.TRUE.equals(get(mapping, "getMatchAllServletNames"));
      mappings.add(
          new FilterMapping(
              String.valueOf(get(mapping, "getFilterName")),
              isForAllPaths ? List.of("/*") : texts(get(mapping, "getURLPatterns")),
              isForAllServlets ? List.of("*") : texts(get(mapping, "getServletNames")),
              texts(get(mapping, "getDispatcherNames"))));
    }
    return new ContainerSettings(
        mappings, login(get(get(context, "getLoginConfig"), "getAuthMethod")));
  }

  private static ContainerSettings ofJetty(@Nullable Object handler)
      throws ReflectiveOperationException {
    var mappings = new ArrayList<FilterMapping>();
    for (Object mapping : items(get(get(handler, "getServletHandler"), "getFilterMappings"))) {
      mappings.add(
          new FilterMapping(
              String.valueOf(get(mapping, "getFilterName")),
              texts(get(mapping, "getPathSpecs")),
              texts(get(mapping, "getServletNames")),
              texts(get(mapping, "getDispatcherTypes"))));
    }
    Object security = get(handler, "getSecurityHandler");
    Object method = get(get(security, "getAuthenticator"), "getAuthenticationType");
    return new ContainerSettings(
        mappings, login(method != null ? method : get(security, "getAuthenticationType")));
  }

  private static String login(@Nullable Object method) {
    return Objects.toString(method, "").toUpperCase(Locale.ROOT);
  }

  private static @Nullable Object get(@Nullable Object target, String getter)
      throws ReflectiveOperationException {
    return target == null ? null : target.getClass().getMethod(getter).invoke(target);
  }

  private static Collection<?> items(@Nullable Object many) {
    if (many instanceof Object[] array) {
      return List.of(array);
    }
    return many instanceof Collection<?> items ? items : List.of();
  }

  private static List<String> texts(@Nullable Object many) {
    return items(many).stream().map(Object::toString).toList();
  }
}
