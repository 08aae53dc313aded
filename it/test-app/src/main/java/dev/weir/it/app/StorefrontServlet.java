package dev.weir.it.app;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** The {@link Storefront} as a servlet. It serves GET and POST only. */
public final class StorefrontServlet extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String size = request.getParameter("size");
    doPost(request, response);
    response.setContentType("text/plain");
    if (!request.getRequestURI().endsWith("/async")) {
      response.getOutputStream().write(Storefront.page(request.getHeader(Journal.HEADER), size));
      return;
    }
    AsyncContext async = request.startAsync();
    String journal = request.getHeader(Journal.HEADER);
    new Thread(() -> finish(async, Storefront.page(journal, size))).start();
  }

  private static void finish(AsyncContext async, byte[] page) {
    try {
      try {
        async.getResponse().getOutputStream().write(page);
      } finally {
        async.complete();
      }
    } catch (IOException | IllegalStateException e) {
      // The client has gone, and the container may have ended the request by itself.
    }
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setStatus(Storefront.status(request::getHeader, request.getInputStream()));
  }
}
