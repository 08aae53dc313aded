package dev.weir.websocket;

import dev.weir.engine.HttpExchange;
import dev.weir.engine.HttpHandler;
import dev.weir.engine.MessageLimiter;
import dev.weir.http.Request;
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
 * Internal: what an application's filters do for WebSocket. Nothing that they reach from here names
 * a type of that API, which the container may lack.
 */
public final class Handshakes {
  /** Marks a handshake. Unlike {@code Upgrade}, it is there on HTTP/2 as well. */
  static final String VERSION_HEADER = "Sec-WebSocket-Version";

  private static final String ATTRIBUTE = Handshakes.class.getName();
  private static final String JETTYS_OWN = "org.eclipse.jetty.websocket.core.WebSocketComponents";

  final ServletContext context;

  /** The conversations that have not ended, each with what ends it at an undeploy. */
  private final Map<MessageLimiter, Runnable> conversations = new ConcurrentHashMap<>();

  private final ThrottledLog pending = new ThrottledLog();
  private final ThrottledLog refused = new ThrottledLog();
  private final ThrottledLog unwatched = new ThrottledLog();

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
      FilterConfig filter, HttpHandler handler, Filter pendingRules) {
    ServletContext context = filter.getServletContext();
    if (!Endpoints.hasContainer(context) && context.getAttribute(JETTYS_OWN) == null) {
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
  public FilterChain around(FilterChain chain, String filter, Request view, HttpExchange exchange) {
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

  void keep(MessageLimiter conversation) {
    conversations.put(conversation, conversation::end);
    conversation.onEnd(() -> conversations.remove(conversation));
  }

  void atUndeploy(MessageLimiter conversation, Runnable close) {
    conversations.replace(conversation, close);
  }

  void reportPending(List<String> rules) {
    pending.once(
        () ->
            "This container upgrades to WebSocket where Weir cannot see who the caller is. Give a"
                + " WeirFilter behind the sign-in the init-param decides = "
                + String.join(",", rules));
  }

  void reportRefused(List<String> rules) {
    refused.sampled(
        count ->
            "Weir refused a WebSocket that it cannot limit as the rules "
                + rules
                + " ask: its endpoint has no WeirConfigurator. Give it one, or add its path to"
                + " their except. Handshakes so far: "
                + count);
  }

  void reportUnwatched(List<String> rules) {
    if (!rules.isEmpty()) {
      unwatched.once(
          () ->
              "To Weir's rules "
                  + rules
                  + ", a WebSocket without WeirConfigurator is one request, which ends with its"
                  + " handshake. Give the endpoint that configurator to count open connections.");
    }
  }

  /** Tomcat would close the sockets when the store is gone, and Jetty would leave them open. */
  public void close() {
    conversations.values().forEach(Runnable::run);
  }
}
