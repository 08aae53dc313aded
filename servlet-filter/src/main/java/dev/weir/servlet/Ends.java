package dev.weir.servlet;

import dev.weir.engine.HttpExchange;
import dev.weir.engine.HttpHandler;
import dev.weir.engine.SentStatus;
import dev.weir.servlet.support.FinalHeaders;
import dev.weir.servlet.support.ServletRequestView;
import dev.weir.servlet.support.ServletResponses;
import dev.weir.spi.Outcome;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/** Reports the end of a request whose dispatch has returned to the outermost filter. */
final class Ends {
  private Ends() {}

  static void report(
      HttpHandler gate,
      HttpExchange exchange,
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
      learnStatus(exchange, request, response);
      if (request.isAsyncStarted()) {
        var end = new AsyncEnd(exchange, request, response, thrown);
        request.getAsyncContext().addListener(end);
        if (exchange.tracker().holdsAnything()) {
          end.watchContainer(gate.leadsToProvider(view));
        }
      } else {
        exchange.tracker().finish(outcome(response, thrown));
      }
    } catch (Throwable e) {
      exchange.tracker().finish(Outcome.UNKNOWN);
      throw e;
    }
  }

  private static void learnStatus(
      HttpExchange exchange, HttpServletRequest request, HttpServletResponse response) {
    SentStatus sent = exchange.tracker().sentStatus();
    if (sent != null && sent.isOpen()) {
      HttpServletResponse own = ServletResponses.innermost(response);
      if (FinalHeaders.whenKnown(request, response, () -> sent.report(own.getStatus()))) {
        sent.expect();
      }
    }
  }

  /**
   * The container's error for a client that has hung up says nothing of what it had tried, so the
   * application's status counts, if there is one yet. Otherwise hanging up would make a guess free.
   */
  static void keepStatusOfLostClient(HttpExchange exchange, HttpServletResponse response) {
    SentStatus sent = exchange.tracker().sentStatus();
    if (sent != null) {
      HttpServletResponse own = ServletResponses.innermost(response);
      int status = own.getStatus();
      if (own.isCommitted() || (status > HttpServletResponse.SC_OK && status < 500)) {
        sent.report(status);
      } else {
        sent.giveUp();
      }
    }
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
