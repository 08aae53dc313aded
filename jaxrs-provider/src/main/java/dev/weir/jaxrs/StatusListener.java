package dev.weir.jaxrs;

import dev.weir.engine.HttpExchange;
import dev.weir.engine.JettyStream;
import dev.weir.engine.SentStatus;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestEvent;
import jakarta.servlet.ServletRequestListener;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.function.Consumer;

/**
 * Learns the status and headers that a servlet container sends, after its filters and error pages.
 */
final class StatusListener implements ServletRequestListener {
  /** On the context, it says that the listener is there. On a request, it is what to run. */
  private static final String ATTRIBUTE = StatusListener.class.getName();

  private StatusListener() {}

  /** For an application that is starting. */
  static void listen(ServletContext context) {
    if (!JettyStream.isJettys(context)) {
      context.addListener(new StatusListener());
      context.setAttribute(ATTRIBUTE, true);
    }
  }

  /**
   * Returns whether the exchange will be told the status. On Jetty it hears of the last byte too.
   */
  static boolean watch(
      HttpExchange exchange, HttpServletRequest request, HttpServletResponse response) {
    HttpServletResponse own = innermost(response);
    Runnable report =
        () -> {
          SentStatus sent = exchange.sentStatus();
          if (sent != null) {
            sent.report(own.getStatus());
          }
        };
    return watch(request, report, exchange::beforeLastByte);
  }

  /** Returns whether the action will be given the response, once nothing can change its head. */
  static boolean whenFinal(
      HttpServletRequest request,
      HttpServletResponse response,
      Consumer<HttpServletResponse> action) {
    HttpServletResponse own = innermost(response);
    return watch(request, () -> action.accept(own), () -> {});
  }

  private static boolean watch(
      HttpServletRequest request, Runnable action, Runnable beforeLastByte) {
    ServletRequest layer = request;
    while (layer instanceof ServletRequestWrapper wrapper) {
      layer = wrapper.getRequest();
    }
    if (JettyStream.isJettys(layer)) {
      return JettyStream.watch(layer, action, beforeLastByte);
    }
    Runnable earlier = layer.getAttribute(ATTRIBUTE) instanceof Runnable other ? other : () -> {};
    Runnable both =
        () -> {
          try {
            earlier.run();
          } finally {
            action.run();
          }
        };
    layer.setAttribute(ATTRIBUTE, both);
    return isListening(request);
  }

  private static HttpServletResponse innermost(HttpServletResponse response) {
    return response instanceof ServletResponseWrapper wrapper
            && wrapper.getResponse() instanceof HttpServletResponse below
        ? innermost(below)
        : response;
  }

  /** A listener hears nothing of a request that another application has passed on. */
  private static boolean isListening(HttpServletRequest request) {
    ServletContext context = request.getServletContext();
    return context != null
        && context.getAttribute(ATTRIBUTE) != null
        && List.of(RequestDispatcher.FORWARD_CONTEXT_PATH, AsyncContext.ASYNC_CONTEXT_PATH).stream()
            .map(request::getAttribute)
            .allMatch(first -> first == null || first.equals(request.getContextPath()));
  }

  @Override
  public void requestDestroyed(ServletRequestEvent event) {
    if (event.getServletRequest().getAttribute(ATTRIBUTE) instanceof Runnable report) {
      report.run();
    }
  }
}
