package dev.weir.servlet;

import dev.weir.servlet.support.ServletRequestView;
import dev.weir.spi.Exchange;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.ResponseListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Runs the rest of the filter chain, with a {@link WatchedResponse} if a rule needs one. */
final class WatchedChain {
  private WatchedChain() {}

  static void run(
      RequestHandler handler,
      Exchange exchange,
      ServletRequestView view,
      HttpServletResponse response,
      FilterChain chain)
      throws IOException, ServletException {
    boolean isJudged = exchange.judgesFailures();
    if (isJudged) {
      FailureWatch.want();
    }
    HttpServletRequest request =
        isJudged ? WatchedInputRequest.around(view.request(), exchange) : view.request();
    boolean resumes = request.getDispatcherType() == DispatcherType.ASYNC;
    // A runtime that resumes writes to the response of its first dispatch, so the provider watches.
    ResponseListener listener =
        resumes && handler.leadsToProvider(view) ? null : exchange.listen(null);
    FilterChain rest =
        listener == null
            ? chain
            : (same, its) ->
                new WatchedResponse(request, response, exchange, listener).serve(chain);
    if (!resumes) {
      rest.doFilter(request, response);
      return;
    }
    if (listener != null) {
      listener.discardCopy(null); // An earlier cycle may have written a part of the body.
    }
    AsyncDispatch.run(rest, request, response);
  }
}
