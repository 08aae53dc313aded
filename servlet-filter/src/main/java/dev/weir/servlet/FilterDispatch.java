package dev.weir.servlet;

import dev.weir.http.Reply;
import dev.weir.servlet.support.ServletRequestView;
import dev.weir.servlet.support.ServletResponses;
import dev.weir.spi.Exchange;
import dev.weir.spi.RequestHandler;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** What a filter does once rules have been decided there, be it the first filter or the last. */
final class FilterDispatch {
  private FilterDispatch() {}

  /** Sends the refusal or calls the chain. The outermost filter then reports the request's end. */
  static void run(
      RequestHandler handler,
      Exchange exchange,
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
        RequestEnd.report(handler, exchange, view, response, thrown);
      }
    }
  }

  private static void answer(
      RequestHandler handler,
      Exchange exchange,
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
    String written =
        exchange.isDegraded() && handler.leadsToProvider(view)
            ? Exchange.FALLBACK_HEADER
            : ServletResponses.describe(exchange, request, response);
    try {
      WatchedChain.run(handler, exchange, view, response, chain);
    } finally {
      ServletResponses.restore(written, exchange, request, response);
    }
  }
}
