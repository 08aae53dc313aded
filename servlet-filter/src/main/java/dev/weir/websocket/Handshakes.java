package dev.weir.websocket;

import dev.weir.http.Request;
import dev.weir.spi.Exchange;
import dev.weir.spi.MessageLimiter;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.ThrottledLog;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Internal: the WebSocket handshakes and open sockets of one application, which all of its
 * WeirFilters share. Nothing that a filter reaches from here names a type of the WebSocket API,
 * since the container may lack it.
 */
public final class Handshakes {
  /** Marks a handshake. Unlike {@code Upgrade}, it is there on HTTP/2 as well. */
  static final String VERSION_HEADER = "Sec-WebSocket-Version";

  private static final String ATTRIBUTE = Handshakes.class.getName();
  private static final String JETTY_COMPONENTS =
      "org.eclipse.jetty.websocket.core.WebSocketComponents";

  final ServletContext context;

  /** The limiters that have not ended, each with what ends it at an undeploy. */
  private final Map<MessageLimiter, Runnable> limiters = new ConcurrentHashMap<>();

  private final ThrottledLog pending = new ThrottledLog();

  final Filter pendingRules;
  volatile boolean isTomcatPrepared;

  private Handshakes(ServletContext context, Filter pendingRules) {
    this.context = context;
    this.pendingRules = pendingRules;
  }

  /**
   * For a filter that starts. Returns null where the application has no WebSocket container.
   *
   * @param pendingRules decides the rules that have waited until the caller is known
   */
  public static @Nullable Handshakes join(
      FilterConfig filter, RequestHandler handler, Filter pendingRules) {
    ServletContext context = filter.getServletContext();
    if (!Endpoints.hasContainer(context) && context.getAttribute(JETTY_COMPONENTS) == null) {
      return null;
    }
    synchronized (Handshakes.class) {
      Handshakes all =
          context.getAttribute(ATTRIBUTE) instanceof Handshakes shared
              ? shared
              : new Handshakes(context, pendingRules);
      context.setAttribute(ATTRIBUTE, all);
      JettyUpgradeFilter.join(all, filter.getFilterName(), handler);
      return all;
    }
  }

  /** The chain for an admitted request: the same one, unless the request is a handshake. */
  public FilterChain around(FilterChain chain, String filter, Request view, Exchange exchange) {
    if (view.header(VERSION_HEADER) == null) {
      return chain;
    }
    return (request, response) -> {
      TomcatUpgradeFilter.install(this);
      new Handshake(this, exchange, view)
          .run(
              JettyUpgradeFilter.behind(filter, chain, request, exchange),
              request,
              (HttpServletResponse) response);
    };
  }

  void keep(MessageLimiter limiter) {
    limiters.put(limiter, limiter::end);
    limiter.onEnd(() -> limiters.remove(limiter));
  }

  void atUndeploy(MessageLimiter limiter, Runnable close) {
    limiters.replace(limiter, close);
  }

  void reportPending(List<String> rules) {
    pending.once(
        () ->
            "This container upgrades to WebSocket where Weir cannot see who the caller is. Give a"
                + " WeirFilter behind the sign-in the init-param decides = "
                + String.join(",", rules));
  }

  /** Tomcat would close the sockets when the store is gone, and Jetty would leave them open. */
  public void close() {
    limiters.values().forEach(Runnable::run);
  }
}
