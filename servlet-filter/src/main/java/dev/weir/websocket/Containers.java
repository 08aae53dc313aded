package dev.weir.websocket;

import jakarta.servlet.FilterConfig;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequest;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** What no standard offers, through the methods of classes that a WAR cannot link to. */
final class Containers {
  private static final String JETTYS_FILTER =
      "org\\.eclipse\\.jetty\\.ee\\d+\\.websocket\\.servlet\\.WebSocketUpgradeFilter";
  private static final String JETTYS_INJECTOR = "org.eclipse.jetty.util.DecoratedObjectFactory";
  private static final String JETTYS_UPGRADE =
      "org.eclipse.jetty.server.HttpStream.upgradeConnection";
  private static final String TOMCATS_INJECTOR = "org.apache.tomcat.InstanceManager";
  private static final String TOMCATS_DECODING =
      "org.apache.tomcat.websocket.pojo.PojoMessageHandlerWholeBase";

  private Containers() {}

  /** Jetty puts its upgrade filter first, where no other filter would see a handshake. */
  static void upgradeBehind(FilterConfig filter) {
    ServletContext context = filter.getServletContext();
    for (FilterRegistration other : context.getFilterRegistrations().values()) {
      if (String.valueOf(other.getClassName()).matches(JETTYS_FILTER)) {
        try {
          move(context, other.getName(), filter.getFilterName());
        } catch (ReflectiveOperationException e) {
          throw new IllegalArgumentException(
              "This Jetty does not let its WebSocketUpgradeFilter be put behind Weir's filter.", e);
        }
      }
    }
  }

  private static void move(ServletContext context, String upgrader, String weir)
      throws ReflectiveOperationException {
    Object servlets =
        get(get(get(context, "getContext"), "getServletContextHandler"), "getServletHandler");
    Object[] mappings = ((Object[]) get(servlets, "getFilterMappings")).clone();
    String[] names = new String[mappings.length];
    for (int i = 0; i < names.length; i++) {
      // A filter on a servlet's name runs behind all on paths, so a move would only show
      // handshakes to the application's other filters.
      boolean isOnPaths =
          get(mappings[i], "getPathSpecs") instanceof String[] paths && paths.length > 0;
      names[i] = isOnPaths ? (String) get(mappings[i], "getFilterName") : "";
    }
    List<String> order = Arrays.asList(names);
    int from = order.indexOf(upgrader);
    int to = order.lastIndexOf(weir);
    if (from >= 0 && from < to) {
      Collections.rotate(Arrays.asList(mappings).subList(from, to + 1), -1);
      servlets
          .getClass()
          .getMethod("setFilterMappings", mappings.getClass())
          .invoke(servlets, (Object) mappings);
    }
  }

  /** Jetty has answered a handshake when the filters return, and opens the socket after that. */
  static void cancelUpgrade(ServletRequest request) {
    Object connection = request.getAttribute(JETTYS_UPGRADE);
    if (connection == null) {
      throw new IllegalStateException("Weir cannot keep this WebSocket from opening");
    }
    request.removeAttribute(JETTYS_UPGRADE);
    try {
      ((AutoCloseable) get(connection, "getEndPoint")).close();
    } catch (Exception e) {
      throw new IllegalStateException("Weir cannot close a refused WebSocket", e);
    }
  }

  private static Object get(Object target, String getter) throws ReflectiveOperationException {
    return target.getClass().getMethod(getter).invoke(target);
  }

  /** The container injects the endpoint that it is given, which is Weir's and not this one. */
  static void inject(ServletContext context, Object endpoint) {
    tell(context, TOMCATS_INJECTOR, "newInstance", endpoint);
    tell(context, JETTYS_INJECTOR, "decorate", endpoint);
  }

  static void destroy(ServletContext context, Object endpoint) {
    tell(context, TOMCATS_INJECTOR, "destroyInstance", endpoint);
  }

  /**
   * Whether a connection stays open after an exception from its {@code @OnMessage} method. Tomcat
   * 11 leaves it open after any, Tomcat 10.1 after an encoder's, and Jetty after none.
   */
  static boolean staysOpen(ServletContext context, boolean isOfEncoder) {
    boolean isServlet60 = context.getMajorVersion() == 6 && context.getMinorVersion() == 0;
    return context.getAttribute(TOMCATS_INJECTOR) != null && (isOfEncoder || !isServlet60);
  }

  /** Tomcat destroys a handler's decoders only for an endpoint that it has seen annotated. */
  static void destroyDecoders(Object handler) {
    Class<?> base = handler.getClass().getSuperclass();
    if (base.getName().equals(TOMCATS_DECODING)) {
      try {
        Method onClose = base.getDeclaredMethod("onClose");
        onClose.setAccessible(true);
        Calls.invoke(onClose, handler);
      } catch (NoSuchMethodException e) {
        throw new IllegalStateException("Weir cannot have a WebSocket decoder destroyed", e);
      }
    }
  }

  private static void tell(ServletContext context, String attribute, String verb, Object endpoint) {
    Object injector = context.getAttribute(attribute);
    if (injector != null) {
      try {
        Calls.invoke(injector.getClass().getMethod(verb, Object.class), injector, endpoint);
      } catch (NoSuchMethodException e) {
        throw new IllegalStateException("Weir cannot have a WebSocket endpoint injected", e);
      }
    }
  }
}
