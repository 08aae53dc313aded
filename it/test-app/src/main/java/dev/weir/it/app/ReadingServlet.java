package dev.weir.it.app;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.Writer;
import java.util.Objects;

/**
 * Reads the part of a request that the path /HOW/PART names, and passes an error on as HOW says: as
 * it is, wrapped, as a 500 of its own, or from an async request.
 */
public final class ReadingServlet extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    doPost(request, response);
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    String[] path = request.getPathInfo().split("/", 3);
    String part = path[2];
    switch (path[1]) {
      case "wrapped" -> {
        try {
          read(request, part);
        } catch (IOException | ServletException | RuntimeException e) {
          throw new IllegalArgumentException(e);
        }
      }
      case "caught" -> readOrFail(request, response, part);
      case "async" -> {
        AsyncContext async = request.startAsync();
        async.start(
            () -> {
              readOrFail(request, response, part);
              async.complete();
            });
      }
      case "dispatched" -> {
        if (request.getDispatcherType() == DispatcherType.REQUEST) {
          request.startAsync().dispatch();
        } else {
          read(request, part);
        }
      }
      case "listener" -> listen(request.startAsync(), request.getInputStream(), response);
      default -> read(request, part);
    }
  }

  private static void readOrFail(
      HttpServletRequest request, HttpServletResponse response, String part) {
    try {
      read(request, part);
    } catch (IOException | ServletException | RuntimeException e) {
      response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
    }
  }

  private static void read(HttpServletRequest request, String part)
      throws IOException, ServletException {
    switch (part) {
      case "query", "form" -> Objects.requireNonNull(request.getParameter("q"));
      case "parts" -> request.getParts();
      case "text" -> request.getReader().transferTo(Writer.nullWriter());
      case "bytes" -> request.getInputStream().readAllBytes();
      default -> {
        request.getInputStream().readAllBytes();
        throw new IOException("The application failed, as it was asked to");
      }
    }
  }

  private static void listen(
      AsyncContext async, ServletInputStream body, HttpServletResponse response) {
    body.setReadListener(
        new ReadListener() {
          @Override
          public void onDataAvailable() throws IOException {
            while (body.isReady() && body.read() >= 0) {}
          }

          @Override
          public void onAllDataRead() {
            async.complete();
          }

          @Override
          public void onError(Throwable thrown) {
            response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
            async.complete();
          }
        });
  }
}
