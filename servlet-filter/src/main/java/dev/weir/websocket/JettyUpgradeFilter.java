package dev.weir.websocket;

import static dev.weir.servlet.support.Reflection.invoke;

import dev.weir.servlet.support.Reflection;
import dev.weir.servlet.support.ServletRequestView;
import dev.weir.servlet.support.ServletRequests;
import dev.weir.spi.Exchange;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;

/**
 * Wraps Jetty's upgrade filter, which stands in front of all others, so that no filter would see a
 * handshake. That stays so for a handshake that no rule can apply to.
 *
 * <p>Any other is put off, and goes down the chain only as far as its rules need: to the last
 * WeirFilter on its path or, if a rule waits for the caller, behind all filters on paths, where
 * this filter has a second mapping. The choice is made for each handshake, so it follows a reload.
 */
final class JettyUpgradeFilter implements Filter {
  private static final String CLASS =
      "org\\.eclipse\\.jetty\\.ee\\d+\\.websocket\\.servlet\\.WebSocketUpgradeFilter";
  private static final String PUT_OFF = JettyUpgradeFilter.class.getName();

  /** One path mapping of a WeirFilter behind this filter, and its position among all mappings. */
  private record WeirMapping(String filter, RequestHandler handler, Object mapping, int position) {}

  /** The attribute of a handshake that has been put off. */
  private static final class PutOff {
    final JettyUpgradeFilter upgrader;
    final String lastWeirFilter;
    boolean hasRulesLeft;

    PutOff(JettyUpgradeFilter upgrader, String lastWeirFilter) {
      this.upgrader = upgrader;
      this.lastWeirFilter = lastWeirFilter;
    }
  }

  private final Filter original;
  private final Handshakes handshakes;
  private final List<WeirMapping> weirMappings = new CopyOnWriteArrayList<>();

  private JettyUpgradeFilter(Filter original, Handshakes handshakes) {
    this.original = original;
    this.handshakes = handshakes;
  }

  /** For a WeirFilter that starts. Does nothing in other containers. */
  static void join(Handshakes handshakes, String filter, RequestHandler handler) {
    for (FilterRegistration other : handshakes.context.getFilterRegistrations().values()) {
      if (String.valueOf(other.getClassName()).matches(CLASS)) {
        try {
          Object context =
              invoke(invoke(handshakes.context, "getContext"), "getServletContextHandler");
          Object servlets = invoke(context, "getServletHandler");
          wrap(invoke(servlets, "getFilter", other.getName()), handshakes)
              .addMappings(servlets, other.getName(), filter, handler);
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
          throw new IllegalArgumentException(
              "This Jetty does not let Weir see handshakes before its WebSocketUpgradeFilter.", e);
        }
      }
    }
  }

  private static JettyUpgradeFilter wrap(Object holder, Handshakes handshakes)
      throws ReflectiveOperationException {
    invoke(holder, "start"); // One that the application has declared may not have had its turn.
    invoke(holder, "initialize");
    Field field = Reflection.field(holder, "_filter");
    if (!(field.get(holder) instanceof JettyUpgradeFilter)) {
      field.set(holder, new JettyUpgradeFilter((Filter) field.get(holder), handshakes));
    }
    return (JettyUpgradeFilter) field.get(holder);
  }

  private void addMappings(Object servlets, String ownName, String filter, RequestHandler handler)
      throws ReflectiveOperationException {
    Object[] mappings = (Object[]) invoke(servlets, "getFilterMappings");
    Object first = null;
    int own = 0;
    for (int i = 0; i < mappings.length; i++) {
      Object name = invoke(mappings[i], "getFilterName");
      if (name.equals(ownName) && own++ == 0) {
        first = mappings[i];
      } else if (name.equals(filter) && own > 0 && invoke(mappings[i], "getPathSpecs") != null) {
        weirMappings.add(new WeirMapping(filter, handler, mappings[i], i));
      }
    }
    if (first != null && own == 1 && !weirMappings.isEmpty()) {
      Object[] more = Arrays.copyOf(mappings, mappings.length + 1);
      more[mappings.length] = first;
      invoke(servlets, "setFilterMappings", (Object) more);
    }
  }

  /** The chain behind a WeirFilter. It upgrades at once if no later place needs the handshake. */
  static FilterChain behind(
      String filter, FilterChain chain, ServletRequest request, Exchange exchange) {
    if (!(request.getAttribute(PUT_OFF) instanceof PutOff putOff)) {
      return chain;
    }
    putOff.hasRulesLeft |= exchange.hasRulesLeft();
    return putOff.hasRulesLeft || !putOff.lastWeirFilter.equals(filter)
        ? chain
        : (req, res) -> putOff.upgrader.original.doFilter(req, res, chain);
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    try {
      if (request instanceof HttpServletRequest http && willUpgrade(http)) {
        upgrade(http, (HttpServletResponse) response, chain);
      } else {
        chain.doFilter(request, response);
      }
    } catch (ReflectiveOperationException e) {
      throw new ServletException("Weir cannot look up a WebSocket endpoint in this Jetty.", e);
    }
  }

  private boolean willUpgrade(HttpServletRequest request) throws ReflectiveOperationException {
    if (request.getHeader(Handshakes.VERSION_HEADER) == null) {
      return false;
    }
    Object endpoints = handshakes.context.getAttribute(Endpoints.JETTYS);
    Object core = invoke(ServletRequests.innermost(request), "getRequest");
    BiConsumer<Object, Object> ignoreMatch = (same, path) -> {};
    return (Boolean) invoke(invoke(endpoints, "getHandshaker"), "isWebSocketUpgradeRequest", core)
        && invoke(endpoints, "getMatchedNegotiator", core, ignoreMatch) != null;
  }

  private void upgrade(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException, ReflectiveOperationException {
    FilterChain upgrade = (req, res) -> original.doFilter(req, res, chain);
    var view = new ServletRequestView(request, response);
    WeirMapping last = null;
    boolean hasRule = false;
    if (request.getAttribute(PUT_OFF) == null) {
      for (WeirMapping each : weirMappings) {
        if ((Boolean) invoke(each.mapping, "appliesTo", view.path(), /* REQUEST */ 1)) {
          last = last == null || each.position > last.position ? each : last;
          hasRule |= each.handler.hasRuleFor(view);
        }
      }
    }
    if (last == null) {
      handshakes.pendingRules.doFilter(request, response, upgrade);
    } else if (hasRule) {
      request.setAttribute(PUT_OFF, new PutOff(this, last.filter));
      chain.doFilter(request, response);
    } else {
      // The endpoint may have Weir's configurator, which needs a handshake even without rules.
      Exchange noRules = last.handler.begin(view, Phase.BEFORE_SIGN_IN, Endpoint.UNLIMITED);
      new Handshake(handshakes, noRules, view).run(upgrade, request, response);
    }
  }

  @Override
  public void destroy() {
    original.destroy();
  }
}
