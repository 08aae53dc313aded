package dev.weir.servlet;

import dev.weir.servlet.support.AsyncRequestWrapper;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/** The request of a {@link BackedResponse}, whose async context is a {@link BackedAsync}. */
final class BackedRequest extends AsyncRequestWrapper {
  private final BackedResponse response;
  private volatile @Nullable BackedAsync async;

  BackedRequest(HttpServletRequest request, BackedResponse response) {
    super(request, response);
    this.response = response;
  }

  @Override
  public AsyncContext startAsync(ServletRequest request, ServletResponse itsResponse) {
    // These are the application's outermost wrappers, which may show who is signed in.
    if (request instanceof HttpServletRequest inner) {
      response.see(inner);
    }
    AsyncContext started = super.startAsync(request, itsResponse);
    BackedAsync known = async;
    BackedAsync current = known != null ? known : new BackedAsync(started, response);
    current.begin(started);
    async = current;
    return current;
  }

  @Override
  public AsyncContext getAsyncContext() {
    AsyncContext below = super.getAsyncContext();
    BackedAsync known = async;
    return known != null && known.wraps(below) ? known : below;
  }

  /** For a dispatch that threw, which the container would have completed had it heard of that. */
  void completeIfAsync() {
    BackedAsync known = async;
    if (known != null && isAsyncStarted()) {
      known.completeIfOpen();
    }
  }
}
