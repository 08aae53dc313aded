package dev.weir.websocket;

import static dev.weir.servlet.support.Reflection.invoke;

import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequest;
import java.lang.reflect.Method;

/** What Tomcat and Jetty each do for an endpoint, and no standard API offers. */
final class ContainerQuirks {
  private static final String JETTYS_INJECTOR = "org.eclipse.jetty.util.DecoratedObjectFactory";
  private static final String JETTYS_UPGRADE =
      "org.eclipse.jetty.server.HttpStream.upgradeConnection";
  private static final String TOMCATS_INJECTOR = "org.apache.tomcat.InstanceManager";
  private static final String TOMCATS_DECODING =
      "org.apache.tomcat.websocket.pojo.PojoMessageHandlerWholeBase";

  private ContainerQuirks() {}

  /** Jetty has answered a handshake when the filters return, and opens the socket after that. */
  static void cancelUpgrade(ServletRequest request) {
    Object connection = request.getAttribute(JETTYS_UPGRADE);
    if (connection == null) {
      throw new IllegalStateException("Weir cannot keep this WebSocket from opening");
    }
    request.removeAttribute(JETTYS_UPGRADE);
    try {
      ((AutoCloseable) invoke(connection, "getEndPoint")).close();
    } catch (Exception e) {
      throw new IllegalStateException("Weir cannot close a refused WebSocket", e);
    }
  }

  /** The container injects the endpoint that it is given, which is Weir's and not this one. */
  static void inject(ServletContext context, Object endpoint) {
    callInjector(context, TOMCATS_INJECTOR, "newInstance", endpoint);
    callInjector(context, JETTYS_INJECTOR, "decorate", endpoint);
  }

  static void destroy(ServletContext context, Object endpoint) {
    callInjector(context, TOMCATS_INJECTOR, "destroyInstance", endpoint);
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
        Invocations.invoke(onClose, handler);
      } catch (NoSuchMethodException e) {
        throw new IllegalStateException("Weir cannot have a WebSocket decoder destroyed", e);
      }
    }
  }

  private static void callInjector(
      ServletContext context, String attribute, String method, Object endpoint) {
    Object injector = context.getAttribute(attribute);
    if (injector != null) {
      try {
        Invocations.invoke(injector.getClass().getMethod(method, Object.class), injector, endpoint);
      } catch (NoSuchMethodException e) {
        throw new IllegalStateException("Weir cannot have a WebSocket endpoint injected", e);
      }
    }
  }
}
