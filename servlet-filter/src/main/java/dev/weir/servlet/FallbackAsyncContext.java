package dev.weir.servlet;

import dev.weir.spi.Outcome;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Lets a {@link WatchedResponse} send its fallback when an async request fails. A timeout or an
 * error is the application's to answer first, and containers do not tell whether a listener has, so
 * its listeners and their calls pass through here.
 */
final class FallbackAsyncContext implements AsyncContext {
  private final WatchedResponse response;
  private volatile AsyncContext target;
  private volatile @Nullable Relay last;

  /** Whether this cycle has been completed or dispatched. */
  private volatile boolean isSettled;

  FallbackAsyncContext(AsyncContext target, WatchedResponse response) {
    this.target = target;
    this.response = response;
  }

  void begin(AsyncContext cycle) {
    target = cycle;
    isSettled = false;
    cycle.addListener(relay(null));
  }

  @SuppressWarnings("ReferenceEquality")
  boolean wraps(AsyncContext other) {
    return target == other;
  }

  void completeIfOpen() {
    if (!isSettled) {
      complete();
    }
  }

  @Override
  public void complete() {
    try {
      response.replaceIfFailed();
    } catch (IOException e) {
      // The client has gone, and the request must still end.
    }
    isSettled = true;
    target.complete();
  }

  @Override
  public void dispatch() {
    isSettled = true;
    target.dispatch();
  }

  @Override
  public void dispatch(String path) {
    isSettled = true;
    target.dispatch(path);
  }

  @Override
  public void dispatch(ServletContext context, String path) {
    isSettled = true;
    target.dispatch(context, path);
  }

  @Override
  public void addListener(AsyncListener listener) {
    target.addListener(relay(listener));
  }

  @Override
  public void addListener(
      AsyncListener listener, ServletRequest request, ServletResponse response) {
    target.addListener(relay(listener), request, response);
  }

  private Relay relay(@Nullable AsyncListener listener) {
    var relay = new Relay(listener);
    last = relay;
    return relay;
  }

  @Override
  public ServletRequest getRequest() {
    return target.getRequest();
  }

  @Override
  public ServletResponse getResponse() {
    return target.getResponse();
  }

  @Override
  public boolean hasOriginalRequestAndResponse() {
    return target.hasOriginalRequestAndResponse();
  }

  @Override
  public void start(Runnable work) {
    target.start(work);
  }

  @Override
  public <T extends AsyncListener> T createListener(Class<T> type) throws ServletException {
    return target.createListener(type);
  }

  @Override
  public void setTimeout(long millis) {
    target.setTimeout(millis);
  }

  @Override
  public long getTimeout() {
    return target.getTimeout();
  }

  /**
   * Tells one of the application's listeners. The last of them then sends the fallback, if none
   * answered.
   */
  private final class Relay implements AsyncListener {
    private final @Nullable AsyncListener listener;

    Relay(@Nullable AsyncListener listener) {
      this.listener = listener;
    }

    @Override
    public void onTimeout(AsyncEvent event) throws IOException {
      response.listener.discardCopy(null);
      if (listener != null) {
        listener.onTimeout(own(event));
      }
      if (isLeftToWeir()
          && response.replace(Outcome.of(HttpServletResponse.SC_INTERNAL_SERVER_ERROR))) {
        complete();
      }
    }

    @Override
    public void onError(AsyncEvent event) throws IOException {
      response.listener.discardCopy(null);
      if (listener != null) {
        listener.onError(own(event));
      }
      Throwable thrown = event.getThrowable();
      if (thrown != null && isLeftToWeir() && response.replace(Outcome.thrown(thrown))) {
        complete();
      }
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isLeftToWeir() {
      return last == this && !isSettled;
    }

    @Override
    public void onComplete(AsyncEvent event) throws IOException {
      if (listener != null) {
        listener.onComplete(own(event));
      }
    }

    @Override
    public void onStartAsync(AsyncEvent event) throws IOException {
      target = event.getAsyncContext();
      if (listener != null) {
        listener.onStartAsync(own(event));
      }
    }

    private AsyncEvent own(AsyncEvent event) {
      return new AsyncEvent(
          FallbackAsyncContext.this,
          event.getSuppliedRequest(),
          event.getSuppliedResponse(),
          event.getThrowable());
    }
  }
}
