package dev.weir.servlet;

import dev.weir.servlet.support.ServletRequestView;
import dev.weir.spi.Exchange;
import dev.weir.spi.RequestHandler.Phase;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * What {@link LastFilter} does for breakers. It shows them who has sent a request that fails, since
 * a sign-in forgets its user once the request has left it. An async request may fail after that,
 * and so is shown too. And it watches the input of an {@code ASYNC} dispatch, which may have lost
 * its wrappers.
 */
final class FailureWatch {
  /** Spares applications without breakers and fallbacks a look at how each request has ended. */
  private static volatile boolean isWanted;

  private FailureWatch() {}

  static void want() {
    if (!isWanted) {
      isWanted = true;
    }
  }

  static void watch(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    boolean hasThrown = true;
    try {
      chain.doFilter(isWanted ? withInputWatched(request) : request, response);
      hasThrown = false;
    } finally {
      if (isWanted
          && request instanceof HttpServletRequest shown
          && response instanceof HttpServletResponse answer
          && (hasThrown || mayFail(shown, answer))) {
        var view = new ServletRequestView(shown, answer);
        exchanges(shown).forEach(exchange -> exchange.noteCaller(view, Phase.AFTER_SIGN_IN));
      }
    }
  }

  private static ServletRequest withInputWatched(ServletRequest request) {
    if (request.getDispatcherType() != DispatcherType.ASYNC
        || !(request instanceof HttpServletRequest resumed)) {
      return request;
    }
    HttpServletRequest watched = resumed;
    for (Exchange exchange : exchanges(resumed)) {
      watched = WatchedInputRequest.around(watched, exchange);
    }
    return watched;
  }

  /** For a dispatch that has returned. */
  static boolean mayFail(HttpServletRequest request, HttpServletResponse response) {
    return request.isAsyncStarted()
        || response.getStatus() >= HttpServletResponse.SC_INTERNAL_SERVER_ERROR;
  }

  /** Those that judge failures. Each Weir keeps its exchange under a name of its own. */
  private static List<Exchange> exchanges(HttpServletRequest request) {
    List<Exchange> found = new ArrayList<>(1);
    for (String name : Collections.list(request.getAttributeNames())) {
      if (name.startsWith("dev.weir.")
          && request.getAttribute(name) instanceof Exchange exchange
          && exchange.judgesFailures()) {
        found.add(exchange);
      }
    }
    return found;
  }
}
