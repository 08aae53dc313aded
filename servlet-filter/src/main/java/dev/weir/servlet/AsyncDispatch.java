package dev.weir.servlet;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.List;

/** Runs an {@code ASYNC} dispatch for the rules that the request has met before it. */
final class AsyncDispatch {
  private static final String ATTRIBUTE = AsyncDispatch.class.getName();

  private AsyncDispatch() {}

  /** Whether a filter in front has called {@link #run} for this dispatch. */
  static boolean isRunning(ServletRequest request) {
    return request.getAttribute(ATTRIBUTE) != null;
  }

  static void run(FilterChain chain, ServletRequest request, ServletResponse response)
      throws IOException, ServletException {
    List<AsyncEnd> ends = AsyncEnd.of(request);
    Object before = request.getAttribute(ATTRIBUTE);
    request.setAttribute(ATTRIBUTE, true);
    ends.forEach(AsyncEnd::enterDispatch);
    try {
      withFallbacks(chain, response).doFilter(request, response);
    } finally {
      request.setAttribute(ATTRIBUTE, before);
      ends.forEach(AsyncEnd::leaveDispatch);
    }
  }

  /** As in the first dispatch, the filter nearest to the servlet has the first try. */
  private static FilterChain withFallbacks(FilterChain chain, ServletResponse layer) {
    WatchedResponse watched = WatchedResponse.withFallback(layer);
    return watched == null
        ? chain
        : withFallbacks(
            (request, response) -> watched.guard(chain, request, response), watched.getResponse());
  }
}
