package dev.weir.servlet;

import dev.weir.http.Reply;
import dev.weir.servlet.support.CompletionListener;
import dev.weir.servlet.support.ServletRequestView;
import dev.weir.servlet.support.ServletResponses;
import dev.weir.spi.Exchange;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.spi.ThrottledLog;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rules of one request that a {@link WeirFilter} has left until the caller is known.
 *
 * <p>They travel in a request attribute to {@link LastFilter}, which decides them. A request that a
 * filter in between answers, as a sign-in does for a wrong password, never gets there. It is
 * counted on its way out, and a refusal replaces that answer unless it has been sent. A rule leaves
 * the exchange when it is decided, so only the first of these places counts it.
 */
final class RulesBehindSignIn {
  private static final String ATTRIBUTE = RulesBehindSignIn.class.getName();
  private static final ThrottledLog REPLACED_EXCEPTION = new ThrottledLog(Level.INFO);

  /** Spares applications without such rules a look at each request's attributes. */
  private static volatile boolean mayExist;

  private final RequestHandler handler;
  private final Exchange exchange;
  private final ThrottledLog missed;

  /** Those of an earlier filter or dispatch, which may belong to another Weir. */
  private @Nullable RulesBehindSignIn earlier;

  private boolean hasArrived;

  RulesBehindSignIn(RequestHandler handler, Exchange exchange, ThrottledLog missed) {
    this.handler = handler;
    this.exchange = exchange;
    this.missed = missed;
  }

  static boolean existFor(ServletRequest request) {
    return mayExist && latest(request) != null;
  }

  private static @Nullable RulesBehindSignIn latest(ServletRequest request) {
    return request.getAttribute(ATTRIBUTE) instanceof RulesBehindSignIn rules ? rules : null;
  }

  /** Whether an earlier dispatch has left rules that have not come to the last filter yet. */
  static boolean areWaiting(ServletRequest request, Exchange exchange) {
    for (RulesBehindSignIn rules = latest(request); rules != null; rules = rules.earlier) {
      if (rules.exchange == exchange) {
        return !rules.hasArrived;
      }
    }
    return false;
  }

  /** Decides the request's pending rules, but for those that the JAX-RS provider will decide. */
  static void decide(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    decideAll(request, response, chain, /* mayMeetProvider= */ true);
  }

  /** The same for a WebSocket handshake, which will come to no servlet. */
  static void decideForUpgrade(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    decideAll(request, response, chain, /* mayMeetProvider= */ false);
  }

  private static void decideAll(
      ServletRequest request, ServletResponse response, FilterChain chain, boolean mayMeetProvider)
      throws IOException, ServletException {
    DispatcherType type = request.getDispatcherType();
    boolean mayRefuse = type != DispatcherType.INCLUDE && type != DispatcherType.ERROR;
    FilterChain all = chain;
    for (RulesBehindSignIn each = mayRefuse ? latest(request) : null;
        each != null;
        each = each.earlier) {
      each.hasArrived = true;
      all = each.exchange.hasRulesLeft() ? each.decidedBefore(all, mayMeetProvider) : all;
    }
    // Containers send files faster to a response that is not wrapped.
    ServletResponse bare = response;
    while (bare instanceof EarlyAnswerResponse wrapper) {
      bare = wrapper.getResponse();
    }
    all.doFilter(request, bare);
  }

  private FilterChain decidedBefore(FilterChain chain, boolean mayMeetProvider) {
    return (request, response) -> {
      var view = new ServletRequestView((HttpServletRequest) request, response);
      if (!exchange.hasRulesLeft() || (mayMeetProvider && handler.leadsToProvider(view))) {
        chain.doFilter(request, response);
        return;
      }
      boolean isFirstDispatch = request.getDispatcherType() == DispatcherType.REQUEST;
      resume(
          view,
          isFirstDispatch ? Phase.AFTER_SIGN_IN : Phase.FORWARDED_AFTER_SIGN_IN,
          response,
          chain);
    };
  }

  /** As a link of the chain, so that the filter in front ends the request if this throws. */
  FilterChain decidedAtOnce(FilterChain chain) {
    return (request, response) ->
        resume(
            new ServletRequestView((HttpServletRequest) request, response),
            Phase.AFTER_SIGN_IN,
            response,
            chain);
  }

  private void resume(
      ServletRequestView view, Phase phase, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    exchange.resume(view, phase);
    FilterDispatch.run(handler, exchange, view, (HttpServletResponse) response, chain);
  }

  /** The chain behind the filter that has left the rules, watched for an answer that skips them. */
  FilterChain around(FilterChain chain) {
    if (!mayExist) {
      mayExist = true;
    }
    return (request, response) ->
        run(chain, (HttpServletRequest) request, (HttpServletResponse) response);
  }

  private void run(FilterChain chain, HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    earlier = latest(request);
    request.setAttribute(ATTRIBUTE, this);
    try {
      chain.doFilter(request, new EarlyAnswerResponse(request, response));
    } catch (Throwable e) {
      if (!leave(request, response, /* hasThrown= */ true) || e instanceof Error) {
        throw e;
      }
      REPLACED_EXCEPTION.threw("Weir refused a request for which a filter threw", e);
      return;
    }
    leave(request, response, /* hasThrown= */ false);
  }

  /** Counts a request on its way out, now or at its async end. Returns whether it was refused. */
  private boolean leave(HttpServletRequest request, HttpServletResponse response, boolean hasThrown)
      throws IOException {
    if (!exchange.hasRulesLeft()) {
      return false;
    }
    if (request.isAsyncStarted()) {
      request.getAsyncContext().addListener(new AsyncAnswer(request, response));
      return false;
    }
    if (!hasThrown) {
      reportIfServed(request, response);
    }
    return decideAnswered(request, response, response.getStatus());
  }

  /** Returns whether a refusal has replaced the answer. */
  private boolean decideAnswered(
      HttpServletRequest request, HttpServletResponse response, int status) throws IOException {
    var view = new ServletRequestView(request, response);
    exchange.resume(view, Phase.ofAnswer(view, status, response.getHeaders("WWW-Authenticate")));
    Reply reply = exchange.reply();
    if (response.isCommitted()) {
      return false;
    }
    if (reply == null) {
      ServletResponses.describe(exchange, request, response);
      return false;
    }
    ServletResponses.startOver(response);
    ServletResponses.send(exchange, reply, request, response);
    return true;
  }

  /** A success may be the application's own answer. A CORS filter's to a preflight is not. */
  private void reportIfServed(HttpServletRequest request, HttpServletResponse response) {
    if (missed.isGiven() || response.getStatus() >= 300 || request.getMethod().equals("OPTIONS")) {
      return;
    }
    List<String> rules = exchange.rulesLeft();
    if (rules.isEmpty()) {
      return;
    }
    String advice =
        hasArrived
            ? "register WeirFeature in each JAX-RS application"
            : "map dev.weir.servlet.LastFilter between the sign-in and the filter that answers, for"
                + " REQUEST, FORWARD and ASYNC";
    missed.once(
        () ->
            ("A request was answered with %d before Weir could decide the rules %s, which wait until"
                    + " the caller is known, so it was counted afterwards, with no user. Unless that"
                    + " was the sign-in's own answer, %s, or give a WeirFilter behind the sign-in the"
                    + " init-param decides = %s.")
                .formatted(response.getStatus(), rules, advice, String.join(",", rules)));
  }

  /** Decides before an error or a redirect is sent, since nothing can replace those afterwards. */
  private final class EarlyAnswerResponse extends HttpServletResponseWrapper {
    private final HttpServletRequest request;

    EarlyAnswerResponse(HttpServletRequest request, HttpServletResponse response) {
      super(response);
      this.request = request;
    }

    /** Once async, another thread may be calling, and the exchange is for one at a time. */
    private boolean isRefused(int status) throws IOException {
      return exchange.hasRulesLeft()
          && !request.isAsyncStarted()
          && decideAnswered(request, (HttpServletResponse) getResponse(), status);
    }

    @Override
    public void sendError(int status) throws IOException {
      if (!isRefused(status)) {
        super.sendError(status);
      }
    }

    @Override
    public void sendError(int status, @Nullable String message) throws IOException {
      if (!isRefused(status)) {
        super.sendError(status, message);
      }
    }

    @Override
    public void sendRedirect(String location) throws IOException {
      if (!isRefused(SC_FOUND)) {
        super.sendRedirect(location);
      }
    }
  }

  /** Counts a request that has been completed with no dispatch to the last filter. */
  private final class AsyncAnswer extends CompletionListener {
    private final HttpServletRequest request;
    private final HttpServletResponse response;

    AsyncAnswer(HttpServletRequest request, HttpServletResponse response) {
      this.request = request;
      this.response = response;
    }

    @Override
    public void onComplete(AsyncEvent event) {
      if (exchange.hasRulesLeft()) {
        reportIfServed(request, response);
        exchange.resume(new ServletRequestView(request, response), Phase.ANSWERED);
      }
      // The filter had nothing to watch for when its dispatch returned.
      if (exchange.claimEnd() && exchange.needsEnd()) {
        exchange.finish(Outcome.of(response.getStatus()));
      }
    }

    @Override
    public void onError(AsyncEvent event) {}
  }
}
