package dev.weir.it.app;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The ways in which a servlet's response is complete before its request has ended. */
final class LingeringResponses {
  private LingeringResponses() {}

  static void send(String how, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setStatus(Lingering.status(how.equals("empty") ? 204 : 200));
    switch (how) {
      case "sized" -> Lingering.after(() -> sendSized(response));
      case "sized-text" ->
          Lingering.after(
              () -> {
                response.setCharacterEncoding("UTF-8");
                response.setHeader("Content-Length", "6");
                response.getWriter().append("€€").flush();
              });
      case "closed" ->
          Lingering.after(
              () -> {
                response.getWriter().append("ok").flush();
                response.getWriter().close();
              });
      case "empty" -> Lingering.after(response::flushBuffer);
      case "redirect" -> Lingering.after(() -> response.sendRedirect("now"));
      case "async-sized" -> sendSizedLater(request.startAsync());
      default -> {
        AsyncContext async = request.startAsync();
        async.addListener(new SlowListener());
        async.start(async::complete);
      }
    }
  }

  private static void sendSized(ServletResponse response) throws IOException {
    response.setContentLength(2);
    response.getOutputStream().write(new byte[] {'o', 'k'});
    response.flushBuffer();
  }

  private static void sendSizedLater(AsyncContext async) {
    async.start(
        () -> {
          try {
            Lingering.after(() -> sendSized(async.getResponse()));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          } finally {
            async.complete();
          }
        });
  }

  static final class SlowListener implements AsyncListener {
    @Override
    public void onComplete(AsyncEvent event) throws IOException {
      Lingering.after(() -> {});
    }

    @Override
    public void onTimeout(AsyncEvent event) {}

    @Override
    public void onError(AsyncEvent event) {}

    @Override
    public void onStartAsync(AsyncEvent event) {}
  }
}
