package dev.weir.it.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;

/**
 * Answers with a new text each time, in the way that the parameter "way" names, with the headers in
 * "header" and the padding in "pad". It fails as {@link Page#FAIL} says.
 */
public final class PageServlet extends HttpServlet {
  private interface Work {
    void run() throws IOException;
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String fail = request.getHeader(Page.FAIL);
    if ("held".equals(fail)) {
      sendAndHold(200, request, response);
    } else {
      response.setStatus(fail == null ? 204 : 409);
    }
  }

  private static void sendAndHold(
      int status, HttpServletRequest request, HttpServletResponse response) throws IOException {
    response.setStatus(status);
    response.flushBuffer();
    Journal.of(request.getHeader(Journal.HEADER)).held().join();
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    String fail = request.getHeader(Page.FAIL);
    if (fail != null) {
      fail(fail, request, response);
      return;
    }
    for (String header : requireNonNullElse(request.getParameterValues("header"), new String[0])) {
      response.setHeader(header.split(":", 2)[0], header.split(":", 2)[1]);
    }
    String text = Page.text(Integer.parseInt(requireNonNullElse(request.getParameter("pad"), "0")));
    byte[] bytes = text.getBytes(UTF_8);
    boolean isFirst = request.getDispatcherType() == DispatcherType.REQUEST;
    response.setContentType("text/plain;charset=UTF-8");
    switch (requireNonNullElse(request.getParameter(isFirst ? "way" : "then"), "text")) {
      case "text" -> response.getWriter().print(text);
      case "latin" -> {
        response.setContentType("text/plain;charset=ISO-8859-1");
        response.getWriter().print(text);
      }
      case "bytes" -> {
        response.setContentType("application/octet-stream");
        response.setContentLength(bytes.length);
        response.getOutputStream().write(bytes);
      }
      case "stream" -> {
        for (byte each : bytes) {
          response.getOutputStream().write(each);
        }
        response.getOutputStream().flush();
      }
      case "broken" -> {
        response.getOutputStream().write(bytes);
        response.flushBuffer();
        throw new IllegalStateException(Page.FAILURE);
      }
      case "async" -> later(request, () -> response.getOutputStream().write(bytes));
      case "pairs" -> {
        PrintWriter writer = response.getWriter();
        (text + "\uD83C\uDF0A").chars().forEach(writer::write);
      }
      case "print" -> response.getOutputStream().println(Page.serial());
      case "short" -> {
        response.setContentLength(bytes.length + 1);
        response.getOutputStream().write(bytes);
        response.flushBuffer();
      }
      case "reset-buffer" -> {
        response.getWriter().print("taken back");
        response.resetBuffer();
        response.getWriter().print(text);
      }
      case "reset" -> {
        response.setHeader("X-Taken-Back", "yes");
        response.getWriter().print("taken back");
        response.reset();
        response.setDateHeader("Last-Modified", 86_400_000);
        response.getOutputStream().write(bytes);
      }
      case "second-thoughts" -> {
        response.setStatus(500);
        response.setStatus(200);
        response.getWriter().print(text);
      }
      case "session" -> response.getWriter().print(text + request.getSession().isNew());
      case "forward" -> request.getRequestDispatcher("/target.page").forward(request, response);
      case "forward-and-write" -> {
        request.getRequestDispatcher("/target.page").forward(request, response);
        response.getWriter().print("never sent");
      }
      case "include" -> {
        response.getWriter().print(text);
        request.getRequestDispatcher("/target.page").include(request, response);
      }
      case "dispatch" -> request.startAsync().dispatch();
      case "non-blocking" -> drip(bytes, request.startAsync(), response.getOutputStream());
      default -> throw new IllegalArgumentException("no such way");
    }
  }

  private static void fail(String way, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setHeader("ETag", "\"failed\"");
    if (way.startsWith("dispatched-") && request.getDispatcherType() == DispatcherType.REQUEST) {
      request.startAsync().dispatch();
      return;
    }
    switch (way.replace("dispatched-", "")) {
      case "status" -> response.setStatus(502);
      case "body" -> {
        PrintWriter writer = response.getWriter();
        response.setStatus(500);
        writer.print("It broke. ".repeat(10_000));
        writer.close();
      }
      case "error" -> response.sendError(503);
      case "missing" -> response.setStatus(404);
      case "held" -> sendAndHold(404, request, response);
      case "missing-error" -> response.sendError(410);
      case "private" -> {
        response.setHeader("Cache-Control", "private");
        response.getWriter().print("yours");
      }
      case "half" -> {
        response.getWriter().print("half");
        throw new IllegalStateException(Page.FAILURE);
      }
      case "async" -> later(request, () -> response.setStatus(503));
      case "timeout" -> request.startAsync().setTimeout(Timeout.MILLIS);
      case "async-throw" -> {
        request.startAsync();
        throw new IllegalStateException(Page.FAILURE);
      }
      case "handled-timeout" -> {
        AsyncContext async = request.startAsync();
        async.setTimeout(Timeout.MILLIS);
        async.addListener(new NoNews());
      }
      default -> throw new IllegalStateException(Page.FAILURE);
    }
  }

  private static void later(HttpServletRequest request, Work work) {
    AsyncContext async = request.startAsync();
    async.start(
        () -> {
          try {
            work.run();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          } finally {
            async.complete();
          }
        });
  }

  private static void drip(byte[] bytes, AsyncContext async, ServletOutputStream out) {
    out.setWriteListener(
        new WriteListener() {
          private int done;

          @Override
          public void onWritePossible() throws IOException {
            while (out.isReady()) {
              if (done == bytes.length) {
                async.complete();
                return;
              }
              int from = done;
              done = Math.min(bytes.length, from + 5000);
              out.write(bytes, from, done - from);
            }
          }

          @Override
          public void onError(Throwable thrown) {
            async.complete();
          }
        });
  }

  /** Ends a long poll. */
  private static final class NoNews implements AsyncListener {
    @Override
    public void onTimeout(AsyncEvent event) throws IOException {
      event.getAsyncContext().getResponse().getWriter().print("no news");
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
