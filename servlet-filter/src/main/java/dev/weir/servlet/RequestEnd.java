package dev.weir.servlet;

import dev.weir.servlet.support.FinalHeaders;
import dev.weir.servlet.support.ServletRequestView;
import dev.weir.servlet.support.ServletResponses;
import dev.weir.spi.Exchange;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Phase;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/** Reports the end of a request whose dispatch has returned to the outermost filter. */
final class RequestEnd {
  private RequestEnd() {}

  static void report(
      RequestHandler handler,
      Exchange exchange,
      ServletRequestView view,
      HttpServletResponse response,
      @Nullable Throwable thrown) {
    if (!exchange.needsEnd()) {
      exchange.releaseEnd();
      return;
    }
    HttpServletRequest request = view.request();
    try {
      if (thrown != null && Outcome.thrown(thrown).kind() == Outcome.Kind.CLIENT_GONE) {
        keepStatusOfLostClient(exchange, response);
      }
      if (exchange.judgesFailures()
          && (thrown != null
              || exchange.reply() != null
              || FailureWatch.mayFail(request, response))) {
        exchange.noteCaller(view, Phase.BEFORE_SIGN_IN); // in case it has met no LastFilter
      }
      HttpServletResponse own = ServletResponses.innermost(response);
      Runnable report = () -> exchange.reportStatus(own.getStatus());
      exchange.expectStatus(() -> FinalHeaders.whenKnown(request, own, report));
      if (request.isAsyncStarted()) {
        var end = new AsyncEnd(exchange, request, response, thrown);
        request.getAsyncContext().addListener(end);
        if (exchange.holdsAnything()) {
          end.watchContainer(handler.leadsToProvider(view));
        }
      } else {
        exchange.finish(outcome(response, thrown));
      }
    } catch (Throwable e) {
      exchange.finish(Outcome.UNKNOWN);
      throw e;
    }
  }

  /**
   * The container's error for a client that has hung up says nothing of what it had tried, so the
   * application's status counts, if there is one yet. Otherwise hanging up would make a guess free.
   */
  static void keepStatusOfLostClient(Exchange exchange, HttpServletResponse response) {
    HttpServletResponse own = ServletResponses.innermost(response);
    int status = own.getStatus();
    boolean isKnown = own.isCommitted() || (status > HttpServletResponse.SC_OK && status < 500);
    exchange.reportStatus(isKnown ? status : 0);
  }

  static Outcome outcome(HttpServletResponse response, @Nullable Throwable thrown) {
    if (thrown == null) {
      return Outcome.of(response.getStatus());
    }
    boolean hasBegun =
        response.isCommitted()
            && response.getStatus() < HttpServletResponse.SC_INTERNAL_SERVER_ERROR;
    return hasBegun ? Outcome.cutShort(thrown) : Outcome.thrown(thrown);
  }
}
