package dev.weir.websocket;

import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.spi.Exchange;
import dev.weir.spi.MessageLimiter;
import dev.weir.spi.RequestHandler.Phase;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpUpgradeHandler;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One handshake, on its way from a filter to the endpoint's configurator. A configurator cannot
 * read request attributes, but it runs on the same thread, so a thread-local carries this. If the
 * upgrade happens without Weir's configurator and a rule needs that, the socket is kept from
 * opening.
 */
final class Handshake {
  /** What the connection gets from its handshake. */
  record Accepted(MessageLimiter limiter, Handshakes handshakes) {}

  private static final ThreadLocal<Handshake> CURRENT = new ThreadLocal<>();

  private final Handshakes handshakes;
  private final Exchange exchange;
  private final Request request;
  private @Nullable MessageLimiter limiter;
  private boolean isLeftToInnerFilter;
  private boolean isChecked;

  /** The status of a handshake that must not open a socket; else 0. */
  private int refusal;

  Handshake(Handshakes handshakes, Exchange exchange, Request request) {
    this.handshakes = handshakes;
    this.exchange = exchange;
    this.request = request;
  }

  static @Nullable Handshake current() {
    return CURRENT.get();
  }

  @SuppressWarnings("ReferenceEquality")
  void run(FilterChain chain, ServletRequest req, HttpServletResponse response)
      throws IOException, ServletException {
    Handshake outer = CURRENT.get();
    if (outer != null && outer.exchange == exchange) {
      outer.isLeftToInnerFilter = true;
    }
    CURRENT.set(this);
    boolean isUpgraded = false;
    try {
      chain.doFilter(new CheckedRequest((HttpServletRequest) req), response);
      int status = response.getStatus();
      isUpgraded =
          status == HttpServletResponse.SC_SWITCHING_PROTOCOLS
              || (status == HttpServletResponse.SC_OK && request.method().equals("CONNECT"));
      if (isUpgraded && !isLeftToInnerFilter && !mayOpen()) {
        ContainerQuirks.cancelUpgrade(req);
      }
    } catch (IOException | ServletException | RuntimeException e) {
      if (refusal == 0 || response.isCommitted()) {
        throw e;
      }
      response.reset();
      response.sendError(refusal);
    } finally {
      if (outer == null) {
        CURRENT.remove();
      } else {
        CURRENT.set(outer);
      }
      finish(isUpgraded);
    }
  }

  /** From here on, the slots are the connection's. */
  Accepted accept() {
    MessageLimiter accepted = newLimiter();
    limiter = accepted;
    handshakes.keep(accepted);
    if (exchange.reply() != null) {
      accepted.end();
    }
    return new Accepted(accepted, handshakes);
  }

  private MessageLimiter newLimiter() {
    if (exchange.hasRulesLeft()) {
      handshakes.reportPending(exchange.rulesLeft());
      exchange.resume(request, Phase.AFTER_SIGN_IN);
    }
    return exchange.upgrade();
  }

  private void finish(boolean isUpgraded) {
    if (limiter != null && isUpgraded) {
      limiter.endUnlessOpened();
    } else if (limiter != null) {
      limiter.end();
    }
  }

  /** An upgrade that has not met the configurator needs rules that can do without it. */
  private boolean mayOpen() {
    if (limiter == null && !isLeftToInnerFilter && !isChecked) {
      isChecked = true;
      MessageLimiter unwatched = newLimiter();
      unwatched.end();
      Reply reply = exchange.reply();
      if (reply != null) {
        refusal = reply.status();
      } else if (!unwatched.mayGoUnwatched()) {
        refusal = HttpServletResponse.SC_INTERNAL_SERVER_ERROR;
      }
    }
    return refusal == 0;
  }

  /** Tomcat upgrades through this method, after which the socket opens whatever is answered. */
  private final class CheckedRequest extends HttpServletRequestWrapper {
    CheckedRequest(HttpServletRequest request) {
      super(request);
    }

    @Override
    public <T extends HttpUpgradeHandler> T upgrade(Class<T> handler)
        throws IOException, ServletException {
      if (!mayOpen()) {
        throw new ServletException("Weir has refused this WebSocket.");
      }
      return super.upgrade(handler);
    }
  }
}
