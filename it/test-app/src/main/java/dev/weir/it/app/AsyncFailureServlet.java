package dev.weir.it.app;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;

/** Async requests that the application leaves to the container, in the way that the path names. */
public final class AsyncFailureServlet extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String way = request.getPathInfo().substring(1);
    if (way.startsWith("dispatched-") && request.getDispatcherType() == DispatcherType.REQUEST) {
      request.startAsync().dispatch();
      return;
    }
    way = way.replace("dispatched-", "");
    if (way.equals("throw")) {
      throw new IllegalStateException(Page.FAILURE);
    }
    AsyncContext async = request.startAsync();
    async.setTimeout(way.equals("timeout") ? Timeout.MILLIS : 0);
    async.addListener(new LingeringResponses.SlowListener());
    switch (way) {
      case "timeout" -> {}
      case "409", "410" -> sendError(Integer.parseInt(way), response, async);
      case "stream" -> new Thread(() -> stream(response)).start();
      case "writer" -> new Thread(() -> print(response)).start();
      case "non-blocking" -> drip(response.getOutputStream());
      case "working" -> {
        Journal journal = Journal.of(request.getHeader(Journal.HEADER));
        stream(response);
        journal.held().join();
      }
      default -> throw new IllegalArgumentException("no such way");
    }
  }

  private static void sendError(int status, HttpServletResponse response, AsyncContext async)
      throws IOException {
    response.sendError(status);
    async.complete();
  }

  private static void stream(HttpServletResponse response) {
    try {
      for (int i = 0; i < 16_384; i++) {
        response.getOutputStream().write(new byte[65_536]);
        response.flushBuffer();
      }
    } catch (IOException e) {
      // It just stops, as Spring tells the sender of an SseEmitter to.
    }
  }

  private static void print(HttpServletResponse response) {
    try {
      PrintWriter writer = response.getWriter();
      for (int i = 0; i < 16_384 && !writer.checkError(); i++) {
        writer.write(new char[65_536]);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void drip(ServletOutputStream out) {
    out.setWriteListener(
        new WriteListener() {
          @Override
          public void onWritePossible() throws IOException {
            while (out.isReady()) {
              out.write(new byte[65_536]);
            }
          }

          @Override
          public void onError(Throwable thrown) {}
        });
  }
}
