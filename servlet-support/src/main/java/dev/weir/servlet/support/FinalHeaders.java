package dev.weir.servlet.support;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestEvent;
import jakarta.servlet.ServletRequestListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.EventListener;
import java.util.List;

/**
 * Runs an action when no filter and no error page can change a response's status or headers any
 * more. Most containers tell that to a request listener. Jetty calls those too early, and is
 * watched by a {@link JettyStream}.
 */
public final class FinalHeaders implements ServletRequestListener {
  /**
   * On the context, it says whether the listener has been called. On a request, it is what to run.
   */
  private static final String ATTRIBUTE = FinalHeaders.class.getName();

  private volatile boolean hasBeenCalled;

  private FinalHeaders() {}

  /**
   * For an application that is starting. An embedded Tomcat allows this as late as a filter's init.
   */
  public static void listen(ServletContext context) {
    addOnce(context, new FinalHeaders());
  }

  /** Adds a request listener, unless the application has one of its class or runs on Jetty. */
  public static void addOnce(ServletContext context, EventListener listener) {
    String attribute = listener.getClass().getName();
    if (context.getAttribute(attribute) == null && !JettyStream.isJetty(context)) {
      try {
        context.addListener(listener);
        context.setAttribute(attribute, false);
      } catch (IllegalStateException | UnsupportedOperationException e) {
        // It is too late for this container, so Weir goes by what it sees itself.
      }
    }
  }

  /**
   * Runs an action once at that time. Returns false, and runs nothing, if the container does not
   * tell.
   */
  public static boolean whenKnown(
      HttpServletRequest request, HttpServletResponse response, Runnable action) {
    HttpServletResponse own = ServletResponses.innermost(response);
    // After sendError a response only seems committed, and an error page may yet change it.
    if (own.isCommitted() && own.getStatus() < HttpServletResponse.SC_BAD_REQUEST) {
      action.run();
      return true;
    }
    return watch(request, action);
  }

  /** As {@link #whenKnown}, but also waits if the response is committed. */
  public static boolean watch(HttpServletRequest request, Runnable action) {
    ServletRequest own = ServletRequests.innermost(request);
    if (JettyStream.isJetty(own)) {
      return JettyStream.watch(own, action, () -> {}, () -> {});
    }
    if (!hasListener(request)) {
      return false;
    }
    Runnable earlier = own.getAttribute(ATTRIBUTE) instanceof Runnable other ? other : () -> {};
    Runnable both =
        () -> {
          try {
            earlier.run();
          } finally {
            action.run();
          }
        };
    own.setAttribute(ATTRIBUTE, both);
    return true;
  }

  /** Runs an action when the container is done with the request, if it tells. */
  public static void atEnd(HttpServletRequest request, Runnable action) {
    ServletRequest own = ServletRequests.innermost(request);
    if (JettyStream.isJetty(own)) {
      JettyStream.watch(own, () -> {}, () -> {}, action);
    } else {
      watch(request, action);
    }
  }

  /**
   * Runs an action before Jetty sends the last byte, and returns whether this is Jetty. Other
   * containers call their async listeners before that byte.
   */
  public static boolean beforeLastByteOnJetty(HttpServletRequest request, Runnable action) {
    ServletRequest own = ServletRequests.innermost(request);
    boolean isJetty = JettyStream.isJetty(own);
    if (isJetty) {
      JettyStream.watch(own, () -> {}, action, () -> {});
    }
    return isJetty;
  }

  /** A listener hears nothing of a request that another application has passed on. */
  private static boolean hasListener(HttpServletRequest request) {
    for (String name :
        List.of(RequestDispatcher.FORWARD_CONTEXT_PATH, AsyncContext.ASYNC_CONTEXT_PATH)) {
      if (request.getAttribute(name) instanceof String first
          && !first.equals(request.getContextPath())) {
        return false;
      }
    }
    ServletContext context = request.getServletContext();
    return context != null && Boolean.TRUE.equals(context.getAttribute(ATTRIBUTE));
  }

  /**
   * A container may take a late listener and never call it, so it counts only once it is called.
   */
  @Override
  public void requestInitialized(ServletRequestEvent event) {
    if (!hasBeenCalled) {
      event.getServletContext().setAttribute(ATTRIBUTE, true);
      hasBeenCalled = true;
    }
  }

  @Override
  public void requestDestroyed(ServletRequestEvent event) {
    if (event.getServletRequest().getAttribute(ATTRIBUTE) instanceof Runnable action) {
      action.run();
    }
  }
}
