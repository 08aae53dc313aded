package dev.weir.websocket;

import static dev.weir.servlet.support.Reflection.invoke;

import dev.weir.servlet.support.Reflection;
import dev.weir.servlet.support.ServletRequestView;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.util.Collections;

/**
 * Wraps Tomcat's upgrade filter, which stands behind the application's filters and in front of
 * {@code LastFilter}. It decides the rules that wait for the caller just before the upgrade.
 */
record TomcatUpgradeFilter(Filter original, Handshakes handshakes) implements Filter {
  private static final String CLASS = "org.apache.tomcat.websocket.server.WsFilter";

  /** Waits for a handshake, as filters start in no set order. Does nothing in other containers. */
  static void install(Handshakes handshakes) {
    Object resources = handshakes.context.getAttribute("org.apache.catalina.resources");
    if (resources == null || handshakes.isTomcatPrepared) {
      return;
    }
    try {
      synchronized (TomcatUpgradeFilter.class) {
        for (FilterRegistration filter : handshakes.context.getFilterRegistrations().values()) {
          if (CLASS.equals(filter.getClassName())) {
            wrap(
                invoke(invoke(resources, "getContext"), "findFilterConfig", filter.getName()),
                handshakes);
          }
        }
      }
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      // The handshake then finds rules that are still pending, and says so in the log.
    }
    handshakes.isTomcatPrepared = true;
  }

  private static void wrap(Object config, Handshakes handshakes)
      throws ReflectiveOperationException {
    Field field = Reflection.field(config, "filter");
    if (field.get(config) instanceof Filter original
        && !(original instanceof TomcatUpgradeFilter)) {
      field.set(config, new TomcatUpgradeFilter(original, handshakes));
    }
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (request instanceof HttpServletRequest http && willUpgrade(http, response)) {
      handshakes.pendingRules.doFilter(
          request, response, (req, res) -> original.doFilter(req, res, chain));
    } else {
      original.doFilter(request, response, chain);
    }
  }

  /**
   * Headers alone are not enough, or any client could have its rules decided before they are due.
   */
  private boolean willUpgrade(HttpServletRequest request, ServletResponse response)
      throws ServletException {
    if (request.getHeader(Handshakes.VERSION_HEADER) == null
        || !request.getMethod().equals("GET")
        || Collections.list(request.getHeaders("Upgrade")).stream()
            .noneMatch(line -> line.matches("(?i)(.*,)?\\s*websocket\\s*(,.*)?"))) {
      return false;
    }
    try {
      String path = new ServletRequestView(request, response).path();
      return invoke(handshakes.context.getAttribute(Endpoints.CONTAINER), "findMapping", path)
          != null;
    } catch (ReflectiveOperationException e) {
      throw new ServletException("Weir cannot look up a WebSocket endpoint in this Tomcat.", e);
    }
  }

  @Override
  public void destroy() {
    original.destroy();
  }
}
