package dev.weir.servlet;

import dev.weir.engine.HttpExchange;
import dev.weir.servlet.support.JettyStream;
import dev.weir.servlet.support.ServletRequests;
import dev.weir.spi.Outcome;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reports the end of a request that has gone async. Containers follow a timeout or an error with
 * completion, so those do not finish it.
 */
final class AsyncEnd implements AsyncListener {
  private static final String ATTRIBUTE = AsyncEnd.class.getName();

  /** One for each Weir that holds something for the request. */
  private record All(List<AsyncEnd> ends) {}

  private final HttpExchange exchange;
  private final ServletRequest request;
  private final HttpServletResponse response;
  private final AtomicInteger dispatches = new AtomicInteger();
  private volatile boolean endsAtFailedWrite;
  private volatile @Nullable Outcome failure;

  AsyncEnd(
      HttpExchange exchange,
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Throwable thrown) {
    this.exchange = exchange;
    this.request = ServletRequests.innermost(request);
    this.response = response;
    this.failure = thrown == null ? null : Ends.outcome(response, thrown);
  }

  static List<AsyncEnd> of(ServletRequest request) {
    return request.getAttribute(ATTRIBUTE) instanceof All all ? all.ends : List.of();
  }

  /**
   * Watches for what no async listener hears in time.
   *
   * @param isForProvider whether the provider watches the writes, which knows if the work goes on
   */
  void watchContainer(boolean isForProvider) {
    request.setAttribute(
        ATTRIBUTE, new All(Stream.concat(of(request).stream(), Stream.of(this)).toList()));
    if (JettyStream.isJetty(request)) {
      // Other containers call their async listeners before they send the last byte.
      JettyStream.watch(request, () -> {}, exchange.tracker()::beforeLastByte);
      if (!isForProvider) {
        endsAtFailedWrite = true;
        exchange.tracker().onFailedWrite(this::endIfWriteFailed);
      }
    }
  }

  void enterDispatch() {
    dispatches.incrementAndGet();
  }

  void leaveDispatch() {
    if (dispatches.decrementAndGet() == 0 && endsAtFailedWrite) {
      exchange.tracker().onFailedWrite(this::endIfWriteFailed);
    }
  }

  /**
   * Tomcat completes a request whose write has failed. Jetty leaves it open, for ever if the sender
   * just stops. In a dispatch that Weir is not mapped for, the request is not async.
   */
  private void endIfWriteFailed(IOException thrown) {
    if (dispatches.get() == 0 && request.isAsyncStarted()) {
      fail(thrown);
      finish();
    }
  }

  /** The container's error page may be complete before the request is. */
  void beforeErrorPage() {
    exchange.tracker().beforeLastByte();
  }

  private void fail(@Nullable Throwable thrown) {
    if (thrown == null || Outcome.hasCause(thrown, IOException.class::isInstance)) {
      Ends.keepStatusOfLostClient(exchange, response);
    }
    if (failure == null) {
      failure = thrown == null ? Outcome.UNKNOWN : Ends.outcome(response, thrown);
    }
  }

  private void finish() {
    Outcome failure = this.failure;
    try {
      exchange.tracker().finish(failure != null ? failure : Outcome.of(response.getStatus()));
    } finally {
      exchange.tracker().finish(Outcome.UNKNOWN); // if the response could not be asked
    }
  }

  @Override
  public void onComplete(AsyncEvent event) {
    finish();
  }

  @Override
  public void onError(AsyncEvent event) {
    fail(event.getThrowable());
  }

  @Override
  public void onTimeout(AsyncEvent event) {
    beforeErrorPage();
  }

  @Override
  public void onStartAsync(AsyncEvent event) {
    event.getAsyncContext().addListener(this); // Each new cycle drops its listeners.
  }
}
