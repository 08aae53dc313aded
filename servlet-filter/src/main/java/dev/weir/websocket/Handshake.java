package dev.weir.websocket;

import dev.weir.engine.Conversation;
import dev.weir.engine.Gate;
import dev.weir.engine.Handler;
import dev.weir.engine.Passage;
import dev.weir.http.Request;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A handshake on its way from one filter to the endpoint's configurator. That is shown no request
 * attributes, but runs on the same thread.
 */
final class Handshake {
  /** What outlasts the request. */
  record Accepted(Conversation conversation, Handshakes all) {}

  private static final ThreadLocal<Handshake> CURRENT = new ThreadLocal<>();

  private final Handshakes all;
  private final Gate gate;
  private final Passage passage;
  private final Request request;
  private @Nullable Conversation conversation;
  private boolean isLeftToInnerFilter;

  Handshake(Handshakes all, Gate gate, Passage passage, Request request) {
    this.all = all;
    this.gate = gate;
    this.passage = passage;
    this.request = request;
  }

  static @Nullable Handshake current() {
    return CURRENT.get();
  }

  @SuppressWarnings("ReferenceEquality")
  void run(FilterChain chain, ServletRequest req, HttpServletResponse response)
      throws IOException, ServletException {
    Handshake outer = CURRENT.get();
    if (outer != null && outer.passage == passage) {
      outer.isLeftToInnerFilter = true;
    }
    CURRENT.set(this);
    boolean isUpgraded = false;
    try {
      chain.doFilter(req, response);
      int status = response.getStatus();
      isUpgraded =
          status == HttpServletResponse.SC_SWITCHING_PROTOCOLS
              || (status == HttpServletResponse.SC_OK && request.method().equals("CONNECT"));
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
    if (passage.hasRulesLeft()) {
      gate.decideRest(request, Handler.PLAIN); // It will never come to the JAX-RS provider.
    }
    Conversation accepted = passage.converse();
    conversation = accepted;
    all.keep(accepted);
    if (passage.reply() != null) {
      accepted.end();
    }
    return new Accepted(accepted, all);
  }

  private void finish(boolean isUpgraded) {
    if (conversation != null && isUpgraded) {
      conversation.endUnlessOpened();
    } else if (conversation != null) {
      conversation.end();
    } else if (isUpgraded && !isLeftToInnerFilter) {
      Conversation unwatched = passage.converse();
      unwatched.end();
      all.reportUnwatched(unwatched.rules());
    }
  }
}
