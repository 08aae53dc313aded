package dev.weir.it.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;

/** Sends the {@link Download} in the way that its path names. */
public final class DownloadServlet extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setContentType("text/plain;charset=UTF-8");
    switch (request.getPathInfo().substring(1)) {
      case "stream" -> response.getOutputStream().write(Download.TEXT.getBytes(UTF_8));
      case "writer" -> response.getWriter().print(Download.TEXT);
      case "rows" -> rows(response.getWriter());
      case "async" -> {
        AsyncContext async = request.startAsync();
        async.start(() -> finish(async));
      }
      default -> {
        AsyncContext async = request.startAsync();
        ServletOutputStream out = response.getOutputStream();
        out.setWriteListener(new Pieces(async, out));
      }
    }
  }

  /** 100 MB in short writes, and like most code it never asks its writer for errors. */
  private static void rows(PrintWriter out) {
    String row = "x".repeat(999);
    for (int i = 0; i < 100_000; i++) {
      out.println(row);
    }
  }

  private static void finish(AsyncContext async) {
    try {
      async.getResponse().getOutputStream().write(Download.TEXT.getBytes(UTF_8));
      async.complete();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Pieces implements WriteListener {
    private final AsyncContext async;
    private final ServletOutputStream out;
    private int sent;

    Pieces(AsyncContext async, ServletOutputStream out) {
      this.async = async;
      this.out = out;
    }

    @Override
    public void onWritePossible() throws IOException {
      while (out.isReady()) {
        if (sent++ == Download.PIECES) {
          async.complete();
          return;
        }
        out.write(Download.PIECE.getBytes(UTF_8));
      }
    }

    @Override
    public void onError(Throwable thrown) {
      async.complete();
    }
  }
}
