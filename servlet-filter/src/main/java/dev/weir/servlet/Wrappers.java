package dev.weir.servlet;

import dev.weir.engine.BodyListener;
import dev.weir.engine.HttpExchange;
import dev.weir.engine.HttpHandler;
import dev.weir.engine.ResponseCapture;
import dev.weir.servlet.support.ServletRequestView;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Calls the application, wrapped only as far as the rules need to watch or copy the body. */
final class Wrappers {
  private Wrappers() {}

  static void passOn(
      HttpHandler gate,
      HttpExchange exchange,
      ServletRequestView view,
      HttpServletResponse outer,
      FilterChain chain)
      throws IOException, ServletException {
    HttpServletRequest request = view.request();
    HttpServletResponse response = outer;
    boolean resumes = request.getDispatcherType() == DispatcherType.ASYNC;
    // A runtime that resumes writes to the response of its first dispatch, so the provider watches.
    boolean isLeftToProvider = !exchange.isTracked() || (resumes && gate.leadsToProvider(view));

    BodyListener body = isLeftToProvider ? null : exchange.tracker().claimBody();
    if (body != null) {
      var watched = new WatchedResponse(outer, body);
      request =
          body.isOnlyForTheEnd()
              ? new AsyncWatchedRequest(request, watched)
              : new WatchedRequest(request, watched, exchange);
      response = watched;
    }

    // An earlier cycle of an async request may have written a part of the body.
    ResponseCapture backup =
        isLeftToProvider ? null : exchange.tracker().claimBackup(null, !resumes);
    FilterChain rest = backup == null ? chain : backed(chain, backup, exchange);
    if (resumes) {
      AsyncDispatch.run(rest, request, response);
    } else {
      rest.doFilter(request, response);
    }
  }

  private static FilterChain backed(
      FilterChain chain, ResponseCapture backup, HttpExchange exchange) {
    return (request, response) ->
        new BackedResponse(
                (HttpServletRequest) request, (HttpServletResponse) response, backup, exchange)
            .serve(chain);
  }
}
