package dev.weir.servlet;

import dev.weir.servlet.support.AsyncRequestWrapper;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * The request of a {@link WatchedResponse}, whose async context is a {@link FallbackAsyncContext}.
 */
final class FallbackRequest extends AsyncRequestWrapper {
  private final WatchedResponse response;
  private volatile @Nullable FallbackAsyncContext async;

  FallbackRequest(HttpServletRequest request, WatchedResponse response) {
    super(request, response);
    this.response = response;
  }

  @Override
  public AsyncContext startAsync(ServletRequest request, ServletResponse itsResponse) {
    // These are the application's outermost wrappers, which may show who is signed in.
    if (request instanceof HttpServletRequest inner) {
      response.recheckCaller(inner);
    }
    AsyncContext started = super.startAsync(request, itsResponse);
    FallbackAsyncContext known = async;
    FallbackAsyncContext current =
        known != null ? known : new FallbackAsyncContext(started, response);
    current.begin(started);
    async = current;
    return current;
  }

  @Override
  public AsyncContext getAsyncContext() {
    AsyncContext below = super.getAsyncContext();
    FallbackAsyncContext known = async;
    return known != null && known.wraps(below) ? known : below;
  }

  /** For a dispatch that threw, which the container would have completed had it heard of that. */
  void completeIfAsync() {
    FallbackAsyncContext known = async;
    if (known != null && isAsyncStarted()) {
      known.completeIfOpen();
    }
  }
}
