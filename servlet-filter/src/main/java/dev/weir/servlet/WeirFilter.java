package dev.weir.servlet;

import dev.weir.Weir;
import dev.weir.engine.CountMark;
import dev.weir.engine.HttpExchange;
import dev.weir.engine.HttpHandler;
import dev.weir.fallback.internal.FallbackChain;
import dev.weir.http.Reply;
import dev.weir.servlet.support.ServletDeployment;
import dev.weir.servlet.support.ServletRequestView;
import dev.weir.servlet.support.ServletResponses;
import dev.weir.spi.Exchange;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.spi.ThrottledLog;
import dev.weir.websocket.Endpoints;
import dev.weir.websocket.Handshakes;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Applies Weir's rules to the requests that it is mapped to. Settings come from its init-params,
 * from context-params that begin with {@code weir.}, and from {@code /WEB-INF/weir.yaml}.
 */
public final class WeirFilter implements Filter {
  /**
   * The name of a context attribute. An {@link java.time.InstantSource} that a test's listener puts
   * there replaces the system's clock.
   */
  public static final String CLOCK = ServletDeployment.CLOCK;

  private final ThrottledLog missedProvider = new ThrottledLog();
  private final @Nullable Weir given;
  private final List<String> decides;
  private @Nullable ServletDeployment deployment;
  private @Nullable HttpHandler gate;
  private @Nullable Handshakes handshakes;

  /** A filter on the application's Weir, which is closed on undeploy. */
  public WeirFilter() {
    this.given = null;
    this.decides = List.of();
  }

  /**
   * A filter on a Weir that the caller has built, and closes.
   *
   * @param decides the rules that are decided at this filter and nowhere else
   */
  public WeirFilter(Weir weir, String... decides) {
    this.given = weir;
    this.decides = List.of(decides);
  }

  /**
   * The application's Weir, which its filters share. It is built on first use, which containers do
   * not allow in a listener that was added in code; there, give the filter a Weir of your own.
   */
  public static Weir weir(ServletContext context) {
    return new ServletDeployment(context).weir(() -> FilterParameters.ofAll(context));
  }

  /** Whether a rule refused the request, and its {@code proceed} step let it go on. */
  public static boolean isDegraded(ServletRequest request) {
    return request.getAttribute(Exchange.DEGRADED) != null;
  }

  /** Keeps the request charged under rules with a {@code count}, whatever its status will be. */
  public static void count(ServletRequest request) {
    CountMark.mark(request.getAttribute(CountMark.ATTRIBUTE), request::setAttribute);
  }

  @Override
  public void init(FilterConfig config) throws ServletException {
    ServletContext context = config.getServletContext();
    var deployment = new ServletDeployment(context);
    this.deployment = deployment;
    List<Parameter> parameters = new ArrayList<>(FilterParameters.of(config));
    if (!decides.isEmpty()) {
      parameters.add(new Parameter("decides", String.join(",", decides), "new WeirFilter"));
    }
    try {
      Weir weir =
          given != null
              ? deployment.adopt(given)
              : deployment.weir(() -> FilterParameters.ofAll(context, config));
      var sockets = new FrontEnd.WebSockets(Endpoints.hasContainer(context), Endpoints.of(context));
      gate =
          weir.handler(
              FrontEnd.named(config.getFilterName())
                  .with(parameters)
                  .in(deployment.describe(sockets)));
      handshakes = Handshakes.join(config);
      deployment.startConsoleEarly();
      ErrorPageListener.listen(context);
    } catch (IllegalArgumentException e) {
      destroy(); // which the container leaves out for a filter that did not start
      throw new ServletException("Weir cannot start. " + e.getMessage(), e);
    }
  }

  @Override
  public void doFilter(ServletRequest req, ServletResponse res, FilterChain chain)
      throws IOException, ServletException {
    if (!(req instanceof HttpServletRequest request && res instanceof HttpServletResponse response)
        || request.getDispatcherType() == DispatcherType.INCLUDE) {
      chain.doFilter(req, res);
      return;
    }
    HttpHandler gate =
        Objects.requireNonNull(this.gate, "the filter's init method has not been called");
    var view = new ServletRequestView(request, response);
    HttpExchange exchange = gate.begin(view, phase(request), Endpoint.PLAIN);
    boolean isOutermost = exchange.claimEnd();
    Throwable thrown = null;
    try {
      if (handshakes != null) {
        chain = handshakes.around(chain, request, view, exchange);
      }
      answer(gate, exchange, view, response, chain);
    } catch (Throwable e) {
      thrown = e;
      throw e;
    } finally {
      if (isOutermost) {
        Ends.report(gate, exchange, view, response, thrown);
      }
    }
  }

  private static Phase phase(HttpServletRequest request) {
    DispatcherType type = request.getDispatcherType();
    if (type == DispatcherType.REQUEST) {
      return Phase.BEFORE_SIGN_IN;
    }
    return type == DispatcherType.ERROR ? Phase.ERROR_PAGE : Phase.FORWARDED;
  }

  private void answer(
      HttpHandler gate,
      HttpExchange exchange,
      ServletRequestView view,
      HttpServletResponse response,
      FilterChain chain)
      throws IOException, ServletException {
    HttpServletRequest request = view.request();
    Reply reply = exchange.reply();
    if (reply != null) {
      ServletResponses.send(exchange, reply, request, response);
      return;
    }
    // The provider may yet refuse, and could not take the headers of "proceed" back.
    String witness =
        exchange.isDegraded() && gate.leadsToProvider(view)
            ? FallbackChain.HEADER
            : ServletResponses.describe(exchange, request, response);
    try {
      Wrappers.passOn(gate, exchange, view, response, chain);
    } finally {
      ServletResponses.restore(witness, exchange, request, response);
    }
    if (exchange.hasRulesLeft() && !request.isAsyncStarted()) {
      decideAnswered(exchange, view, response);
    }
  }

  /** Decides for the provider, when a filter on the way to it has answered. */
  private void decideAnswered(
      HttpExchange exchange, ServletRequestView view, HttpServletResponse response)
      throws IOException {
    exchange.resume(view, Phase.ANSWERED);
    Reply reply = exchange.reply();
    if (reply == null) {
      ServletResponses.describe(exchange, view.request(), response);
    } else if (!response.isCommitted()) {
      ServletResponses.startOver(response);
      ServletResponses.send(exchange, reply, view.request(), response);
    } else if (response.getStatus() < HttpServletResponse.SC_BAD_REQUEST) {
      missedProvider.sampled(
          count ->
              "Weir could not refuse a request: it left a rule to the JAX-RS provider, and something else"
                  + " answered. Register WeirFeature in each JAX-RS application, or name the rule in a filter's decides.");
    }
  }

  @Override
  public void destroy() {
    if (handshakes != null) {
      handshakes.close();
    }
    if (deployment != null) {
      deployment.close();
    }
  }
}
