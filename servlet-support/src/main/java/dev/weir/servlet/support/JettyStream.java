package dev.weir.servlet.support;

import dev.weir.spi.ThrottledLog;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Watches what Jetty 12 sends for one request. Jetty calls request listeners before it turns an
 * exception into a status, and async listeners after the client has the response, so the Servlet
 * API has no event that is both late and early enough. Jetty's {@code HttpStream} is public, but
 * hidden from web applications, and so reached by reflection.
 */
public final class JettyStream implements InvocationHandler {
  private static final String PACKAGE = "org.eclipse.jetty.";

  private static final ThrottledLog FAILURE = new ThrottledLog();

  private final Object stream;
  private final Runnable beforeHead;
  private final Runnable beforeLastByte;
  private final Runnable atEnd;
  private final AtomicBoolean hasHead = new AtomicBoolean();

  private JettyStream(Object stream, Runnable beforeHead, Runnable beforeLastByte, Runnable atEnd) {
    this.stream = stream;
    this.atEnd = atEnd;
    this.beforeHead = beforeHead;
    this.beforeLastByte = beforeLastByte;
  }

  /** Whether a request without its wrappers, or a servlet context, is Jetty's. */
  public static boolean isJetty(Object object) {
    return object.getClass().getName().startsWith(PACKAGE);
  }

  /**
   * Returns whether this version of Jetty can be watched.
   *
   * @param request Jetty's own servlet request
   * @param beforeHead runs once: before the next bytes of the response are sent, or else at its end
   * @param atEnd runs when Jetty is done with the request
   */
  public static boolean watch(
      Object request, Runnable beforeHead, Runnable beforeLastByte, Runnable atEnd) {
    try {
      Method getRequest = request.getClass().getMethod("getRequest");
      Class<?> requestType = getRequest.getReturnType();
      ClassLoader loader = requestType.getClassLoader();
      Class<?>[] streamType = {Class.forName(PACKAGE + "server.HttpStream", false, loader)};
      Function<Object, Object> wrap =
          stream ->
              Proxy.newProxyInstance(
                  loader, streamType, new JettyStream(stream, beforeHead, beforeLastByte, atEnd));
      requestType
          .getMethod("addHttpStreamWrapper", Function.class)
          .invoke(getRequest.invoke(request), wrap);
      return true;
    } catch (ReflectiveOperationException | RuntimeException e) {
      return false;
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    switch (method.getName()) {
      case "send" -> runLogged(() -> beforeSend(arguments[1], (Boolean) arguments[2]));
      case "succeeded", "failed" -> {
        headIsFinal();
        runLogged(atEnd);
      }
      default -> {}
    }
    try {
      return method.invoke(stream, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private void beforeSend(@Nullable Object head, boolean isLast) {
    if (head == null || !isInterim(head)) {
      headIsFinal();
    }
    if (isLast) {
      beforeLastByte.run();
    }
  }

  private static boolean isInterim(Object head) {
    try {
      int status = (Integer) head.getClass().getMethod("getStatus").invoke(head);
      return status < 200 && status != 101;
    } catch (ReflectiveOperationException e) {
      return true; // which leaves it to the end
    }
  }

  /** What an action throws must not keep Jetty from sending. */
  private static void runLogged(Runnable action) {
    try {
      action.run();
    } catch (Throwable e) {
      FAILURE.threw("Weir's work at the end of a request threw", e);
    }
  }

  private void headIsFinal() {
    if (!hasHead.getAndSet(true)) {
      runLogged(beforeHead);
    }
  }
}
