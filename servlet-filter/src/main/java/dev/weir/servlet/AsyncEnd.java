package dev.weir.servlet;

import dev.weir.servlet.support.CompletionListener;
import dev.weir.servlet.support.FinalHeaders;
import dev.weir.servlet.support.JettyStream;
import dev.weir.servlet.support.ServletRequests;
import dev.weir.spi.Exchange;
import dev.weir.spi.Outcome;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reports the end of a request that has gone async. */
final class AsyncEnd extends CompletionListener {
  private static final String ATTRIBUTE = AsyncEnd.class.getName();

  /** One for each Weir that holds something for the request. */
  private static final class All {
    final List<AsyncEnd> ends = new CopyOnWriteArrayList<>();

    /** It may come before the request has gone async. */
    volatile @Nullable IOException failedWrite;

    static All of(ServletRequest request) {
      All all = request.getAttribute(ATTRIBUTE) instanceof All known ? known : new All();
      request.setAttribute(ATTRIBUTE, all);
      return all;
    }
  }

  private final Exchange exchange;
  private final HttpServletRequest request;
  private final HttpServletResponse response;
  private final AtomicInteger dispatches = new AtomicInteger();

  /** Set if a failed write is to end the request. */
  private volatile @Nullable All failedWrites;

  private volatile @Nullable Outcome failure;

  AsyncEnd(
      Exchange exchange,
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Throwable thrown) {
    this.exchange = exchange;
    this.request = ServletRequests.innermost(request);
    this.response = response;
    this.failure = thrown == null ? null : RequestEnd.outcome(response, thrown);
  }

  static List<AsyncEnd> of(ServletRequest request) {
    return request.getAttribute(ATTRIBUTE) instanceof All all ? all.ends : List.of();
  }

  /** Whom a response tells of a failed write, maybe when the request can no longer be asked. */
  static Consumer<IOException> onFailedWrite(HttpServletRequest request, Exchange exchange) {
    if (!exchange.holdsAnything() || !JettyStream.isJetty(ServletRequests.innermost(request))) {
      return thrown -> {};
    }
    All all = All.of(request);
    return thrown -> {
      all.failedWrite = thrown;
      all.ends.forEach(AsyncEnd::endIfWriteFailed);
    };
  }

  /**
   * Watches for what no async listener hears in time.
   *
   * @param isForProvider whether the provider watches the writes, which knows if the work goes on
   */
  void watchContainer(boolean isForProvider) {
    All all = All.of(request);
    all.ends.add(this);
    if (FinalHeaders.beforeLastByteOnJetty(request, exchange::beforeLastByte) && !isForProvider) {
      failedWrites = all;
      endIfWriteFailed();
    }
  }

  void enterDispatch() {
    dispatches.incrementAndGet();
  }

  void leaveDispatch() {
    dispatches.decrementAndGet();
    endIfWriteFailed();
  }

  /**
   * Tomcat completes a request whose write has failed. Jetty leaves it open, for ever if the sender
   * just stops. In a dispatch that Weir is not mapped for, the request is not async.
   */
  private void endIfWriteFailed() {
    All all = failedWrites;
    IOException thrown = all == null ? null : all.failedWrite;
    if (thrown != null
        && dispatches.get() == 0
        && exchange.needsEnd()
        && request.isAsyncStarted()) {
      fail(thrown);
      finish();
    }
  }

  /** The container's error page may be complete before the request is. */
  void beforeErrorPage() {
    exchange.beforeLastByte();
  }

  private void fail(@Nullable Throwable thrown) {
    if (isLostClient(thrown)) {
      RequestEnd.keepStatusOfLostClient(exchange, response);
    }
    if (failure == null) {
      failure = thrown == null ? Outcome.UNKNOWN : RequestEnd.outcome(response, thrown);
    }
  }

  private void finish() {
    Outcome failure = this.failure;
    try {
      exchange.finish(failure != null ? failure : Outcome.of(response.getStatus()));
    } finally {
      exchange.finish(Outcome.UNKNOWN); // if the response could not be asked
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
}
