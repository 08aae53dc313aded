package dev.weir.servlet;

import dev.weir.engine.HttpExchange;
import dev.weir.engine.HttpHandler;
import dev.weir.fallback.internal.FallbackChain;
import dev.weir.http.Reply;
import dev.weir.servlet.support.ServletRequestView;
import dev.weir.servlet.support.ServletResponses;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** What a filter does once rules have been decided there, be it the first filter or the last. */
final class Decisions {
  private Decisions() {}

  /** Sends the refusal or calls the chain. The outermost filter then reports the request's end. */
  static void carryOut(
      HttpHandler handler,
      HttpExchange exchange,
      ServletRequestView view,
      HttpServletResponse response,
      FilterChain chain)
      throws IOException, ServletException {
    boolean isOutermost = exchange.claimEnd();
    Throwable thrown = null;
    try {
      answer(handler, exchange, view, response, chain);
    } catch (Throwable e) {
      thrown = e;
      throw e;
    } finally {
      if (isOutermost) {
        Ends.report(handler, exchange, view, response, thrown);
      }
    }
  }

  private static void answer(
      HttpHandler handler,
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
        exchange.isDegraded() && handler.leadsToProvider(view)
            ? FallbackChain.HEADER
            : ServletResponses.describe(exchange, request, response);
    try {
      Wrappers.passOn(handler, exchange, view, response, chain);
    } finally {
      ServletResponses.restore(witness, exchange, request, response);
    }
  }
}
