package dev.weir.servlet;

import dev.weir.servlet.support.AsyncRequestWrapper;
import dev.weir.servlet.support.ServletResponses;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;

/**
 * Keeps a response watched past a bare {@code startAsync()}. Unlike a {@link AsyncRequestWrapper},
 * it lets that call drop the wrappers of other filters, as it does without Weir.
 */
final class AsyncWatchedRequest extends HttpServletRequestWrapper {
  private final WatchedResponse response;

  AsyncWatchedRequest(HttpServletRequest request, WatchedResponse response) {
    super(request);
    this.response = response;
  }

  @Override
  public AsyncContext startAsync() {
    ServletRequest layer = getRequest();
    for (; layer instanceof ServletRequestWrapper wrapper; layer = wrapper.getRequest()) {
      if (wrapper instanceof AsyncRequestWrapper) {
        return new AsyncRequestWrapper(this, response).startAsync();
      }
      if (hasOwnStartAsync(wrapper)) {
        return super.startAsync();
      }
    }
    return startAsync(layer, new WatchedResponse(response, ServletResponses.innermost(response)));
  }

  private static boolean hasOwnStartAsync(ServletRequestWrapper wrapper) {
    try {
      Class<?> declarer = wrapper.getClass().getMethod("startAsync").getDeclaringClass();
      return declarer != ServletRequestWrapper.class && declarer != AsyncWatchedRequest.class;
    } catch (NoSuchMethodException e) {
      throw new AssertionError(e);
    }
  }
}
