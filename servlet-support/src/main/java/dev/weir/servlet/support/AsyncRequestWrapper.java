package dev.weir.servlet.support;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;

/**
 * A wrapper that stays in place when the request goes async. A {@code startAsync()} without
 * arguments would drop it and its response for the container's own.
 */
public class AsyncRequestWrapper extends HttpServletRequestWrapper {
  private final ServletResponse response;

  public AsyncRequestWrapper(HttpServletRequest request, ServletResponse response) {
    super(request);
    this.response = response;
  }

  @Override
  public AsyncContext startAsync() {
    boolean isForwarded = getDispatcherType() == DispatcherType.FORWARD;
    return startAsync(isForwarded ? new BeforeForward(this) : this, response);
  }

  /**
   * A bare {@code dispatch()} must then go to the path from before a forward. Tomcat takes the path
   * from the request that it was given, and has put the forward underneath that.
   */
  private static final class BeforeForward extends HttpServletRequestWrapper {
    BeforeForward(HttpServletRequest request) {
      super(request);
    }

    @Override
    public String getRequestURI() {
      return isAsyncStarted()
              && getDispatcherType() == DispatcherType.FORWARD
              && getAttribute(RequestDispatcher.FORWARD_REQUEST_URI) instanceof String first
          ? first
          : super.getRequestURI();
    }
  }
}
