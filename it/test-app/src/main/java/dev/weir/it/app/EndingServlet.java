package dev.weir.it.app;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.concurrent.locks.LockSupport;

/** Ends a request in the way that its path names, once the test lets it. */
public final class EndingServlet extends HttpServlet {
  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String way = request.getPathInfo().substring(1);
    if (way.equals("now")) {
      return;
    }
    if (way.startsWith("linger/")) {
      LingeringResponses.send(way.substring("linger/".length()), request, response);
      return;
    }
    if (way.equals("endless")) {
      sendUntilStopped(response);
      return;
    }
    Journal journal = Journal.of(request.getHeader(Journal.HEADER));
    if (way.equals("async-twice") && request.getDispatcherType() == DispatcherType.REQUEST) {
      request.startAsync().dispatch();
      return;
    }
    switch (way) {
      case "plain" -> response.getWriter().print(journal.held().join());
      case "async", "async-twice" -> {
        AsyncContext async = request.startAsync();
        journal.held().thenRun(() -> response.setStatus(202)).thenRun(async::complete);
      }
      case "timeout" -> {
        journal.held().join();
        request.startAsync().setTimeout(Timeout.MILLIS);
      }
      case "stream" -> journal.stream(response.getOutputStream());
      case "flood" -> journal.flood(response.getOutputStream());
      case "broken-stream" -> {
        journal.stream(response.getOutputStream());
        throw new IllegalStateException("The application failed, as it was asked to");
      }
      case "sse" -> {
        AsyncContext async = request.startAsync();
        PrintWriter events = response.getWriter();
        events.print("data: first\n\n");
        events.flush();
        journal.held().thenRun(async::complete);
      }
      case "unavailable" -> {
        journal.held().join();
        response.setStatus(HttpServletResponse.SC_BAD_GATEWAY);
      }
      case "mapped" -> {
        journal.held().join();
        response.sendError(HttpServletResponse.SC_CONFLICT);
      }
      case "error" -> throw new AssertionError(journal.held().join());
      default -> throw new IOException(journal.held().join());
    }
  }

  private void sendUntilStopped(HttpServletResponse response) throws IOException {
    try {
      for (int i = 0; i < 500; i++) {
        response.getOutputStream().write('.');
        response.flushBuffer();
        LockSupport.parkNanos(20_000_000);
      }
    } catch (IOException e) {
      System.err.println("The endless body is stopped");
      throw e;
    }
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String way = request.getPathInfo().substring(1);
    if (way.startsWith("slow-")) {
      Journal.of(request.getHeader(Journal.HEADER)).heldOnceWaiting();
    }
    switch (way) {
      case "upload", "slow-text" -> request.getReader().transferTo(Writer.nullWriter());
      case "slow-form" -> response.getWriter().print(request.getParameter("name"));
      default -> request.getInputStream().readAllBytes();
    }
  }
}
