package dev.weir.websocket;

import static dev.weir.servlet.support.Reflection.get;
import static dev.weir.servlet.support.Reflection.invoke;

import jakarta.servlet.ServletContext;
import java.lang.reflect.InaccessibleObjectException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Internal: lists an application's WebSocket endpoints, so that one without the configurator can
 * stop the start. No API does that, so this reads the tables of Tomcat and Jetty. An endpoint that
 * it misses is found at its handshake.
 */
public final class Endpoints {
  static final String CONTAINER = "jakarta.websocket.server.ServerContainer";

  static final String JETTYS = "org.eclipse.jetty.websocket.core.server.WebSocketMappings";
  private static final String CONFIGURATOR = "dev.weir.websocket.WeirConfigurator";

  private Endpoints() {}

  /** Whether the container has started Jakarta WebSocket for the application. */
  public static boolean hasContainer(ServletContext context) {
    return context.getAttribute(CONTAINER) != null;
  }

  /** By their paths, whether the endpoints so far have Weir's configurator. */
  public static Map<String, Boolean> of(ServletContext context) {
    Map<String, Boolean> endpoints = new TreeMap<>();
    Object container = context.getAttribute(CONTAINER);
    Object jettys = context.getAttribute(JETTYS);
    try {
      if (jettys != null) {
        addJettys(jettys, endpoints);
      } else if (container != null) {
        addTomcats(container, endpoints);
      }
    } catch (ReflectiveOperationException | InaccessibleObjectException | ClassCastException e) {
      // Another container, or another version.
    }
    return endpoints;
  }

  private static void addTomcats(Object container, Map<String, Boolean> endpoints)
      throws ReflectiveOperationException {
    List<Object> matches = new ArrayList<>(values(get(container, "configExactMatchMap")));
    values(get(container, "configTemplateMatchMap")).forEach(m -> matches.addAll(values(m)));
    for (Object match : matches) {
      Object config = get(match, "config");
      endpoints.put((String) invoke(config, "getPath"), hasConfigurator(config));
    }
  }

  private static void addJettys(Object mappings, Map<String, Boolean> endpoints)
      throws ReflectiveOperationException {
    for (Object mapping : (Iterable<?>) get(mappings, "mappings")) {
      String path = (String) invoke(invoke(mapping, "getPathSpec"), "getDeclaration");
      Object creator = invoke(invoke(mapping, "getResource"), "getWebSocketCreator");
      boolean isJakarta = creator.getClass().getSimpleName().equals("JakartaWebSocketCreator");
      // Jetty's own API also takes regular expressions.
      if (path.startsWith("/")) {
        endpoints.put(path, isJakarta && hasConfigurator(get(creator, "baseConfig")));
      }
    }
  }

  /** By name, since the container may lack the API that the configurator extends. */
  private static boolean hasConfigurator(Object config) throws ReflectiveOperationException {
    @Nullable Class<?> type = invoke(config, "getConfigurator").getClass();
    while (type != null && !type.getName().equals(CONFIGURATOR)) {
      type = type.getSuperclass();
    }
    return type != null;
  }

  private static Collection<?> values(Object map) {
    return ((Map<?, ?>) map).values();
  }
}
