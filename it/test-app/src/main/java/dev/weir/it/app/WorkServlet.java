package dev.weir.it.app;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Ends a request as its Test-Ending header says, by itself, and keeps nothing of it. */
public final class WorkServlet extends HttpServlet {
  private static final Duration WORK = Duration.ofMillis(150);

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setHeader("Test-Handled", "yes");
    response.setStatus(Math.max(200, request.getIntHeader("Test-Status")));
    switch (requireNonNullElse(request.getHeader("Test-Ending"), "")) {
      case "async" -> {
        AsyncContext async = request.startAsync();
        async.start(
            () -> {
              work();
              async.complete();
            });
      }
      case "timeout" -> {
        AsyncContext async = request.startAsync();
        async.setTimeout(Timeout.MILLIS);
        async.addListener(new GivingUp());
      }
      case "fail" -> response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
      case "slow", "abandon" -> {
        work();
        response.getWriter().print("ok".repeat(20_000));
      }
      default -> response.getWriter().print("ok");
    }
  }

  private static void work() {
    LockSupport.parkNanos(WORK.toNanos());
  }

  /** Without it, the container would answer a timeout with a 500. */
  private static final class GivingUp implements AsyncListener {
    @Override
    public void onTimeout(AsyncEvent event) {
      event.getAsyncContext().complete();
    }

    @Override
    public void onComplete(AsyncEvent event) {}

    @Override
    public void onError(AsyncEvent event) {}

    @Override
    public void onStartAsync(AsyncEvent event) {}
  }
}
