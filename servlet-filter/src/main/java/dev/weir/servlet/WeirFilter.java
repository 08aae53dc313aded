package dev.weir.servlet;

import dev.weir.Weir;
import dev.weir.servlet.support.ServletDeployment;
import dev.weir.servlet.support.ServletRequestView;
import dev.weir.spi.Exchange;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.spi.RequestHandler;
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
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies Weir's rules to the requests that it is mapped to. Settings come from its init-params,
 * from context-params that begin with {@code weir.}, and from {@code /WEB-INF/weir.yaml}.
 *
 * <p>Map it in front of the application's sign-in. It leaves the rules that read who the caller is
 * to {@link LastFilter} or to the JAX-RS provider, unless its {@code decides} names them.
 */
public final class WeirFilter implements Filter {
  /**
   * The name of a context attribute. An {@link java.time.InstantSource} that a test's listener puts
   * there replaces the system's clock.
   */
  public static final String CLOCK = ServletDeployment.CLOCK;

  private final ThrottledLog missedLastFilter = new ThrottledLog();
  private final @Nullable Weir given;
  private final List<String> decides;
  private final Set<DispatcherType> lastFilterSees = EnumSet.of(DispatcherType.REQUEST);
  private String name = "";
  private @Nullable ServletDeployment deployment;
  private @Nullable RequestHandler handler;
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
    if (request.getAttribute(Exchange.COUNTED) instanceof AtomicBoolean counted) {
      counted.set(true);
    } else {
      request.setAttribute(Exchange.COUNTED, new AtomicBoolean(true));
    }
  }

  @Override
  public void init(FilterConfig config) throws ServletException {
    ServletContext context = config.getServletContext();
    var deployment = new ServletDeployment(context);
    this.deployment = deployment;
    this.name = config.getFilterName();
    List<Parameter> parameters = new ArrayList<>(FilterParameters.of(config));
    if (!decides.isEmpty()) {
      parameters.add(new Parameter("decides", String.join(",", decides), "new WeirFilter"));
    }
    try {
      Weir weir =
          given != null
              ? deployment.adopt(given)
              : deployment.weir(() -> FilterParameters.ofAll(context, config));
      FrontEnd self = FrontEnd.named(name).with(parameters);
      RequestHandler handler = weir.handler(self.in(describe(context)));
      this.handler = handler;
      deployment.filterStarted(name, () -> weir.handler(self.in(describe(context))));
      Stream.of(DispatcherType.FORWARD, DispatcherType.ASYNC)
          .filter(deployment::hasLastFilterFor)
          .forEach(lastFilterSees::add);
      handshakes = Handshakes.join(config, handler, RulesBehindSignIn::decideForUpgrade);
      deployment.startConsoleEarly();
      ErrorPageListener.listen(context);
    } catch (IllegalArgumentException e) {
      destroy(); // which the container leaves out for a filter that did not start
      throw new ServletException("Weir cannot start. " + e.getMessage(), e);
    }
  }

  private static FrontEnd.@Nullable Application describe(ServletContext context) {
    var sockets = new FrontEnd.WebSockets(Endpoints.hasContainer(context), Endpoints.of(context));
    return new ServletDeployment(context).describe(sockets);
  }

  @Override
  public void doFilter(ServletRequest req, ServletResponse res, FilterChain chain)
      throws IOException, ServletException {
    if (!(req instanceof HttpServletRequest request && res instanceof HttpServletResponse response)
        || request.getDispatcherType() == DispatcherType.INCLUDE) {
      chain.doFilter(req, res);
      return;
    }
    RequestHandler handler =
        Objects.requireNonNull(this.handler, "the filter's init method has not been called");
    var view = new ServletRequestView(request, response);
    Exchange exchange = handler.begin(view, phase(request), Endpoint.PLAIN);
    FilterChain rest = handshakes == null ? chain : handshakes.around(chain, name, view, exchange);
    if (exchange.hasRulesLeft() && request.getDispatcherType() != DispatcherType.ERROR) {
      var left = new RulesBehindSignIn(handler, exchange, missedLastFilter);
      if (lastFilterSees.contains(request.getDispatcherType())
          || handler.leadsToProvider(view)
          || RulesBehindSignIn.areWaiting(request, exchange)) {
        rest = left.around(rest);
      } else {
        // A later dispatch of a request whose caller is known, with no later place to wait for.
        rest = left.decidedAtOnce(rest);
      }
    }
    FilterDispatch.run(handler, exchange, view, response, rest);
  }

  private static Phase phase(HttpServletRequest request) {
    DispatcherType type = request.getDispatcherType();
    if (type == DispatcherType.REQUEST) {
      return Phase.BEFORE_SIGN_IN;
    }
    return type == DispatcherType.ERROR ? Phase.ERROR_PAGE : Phase.FORWARDED;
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
