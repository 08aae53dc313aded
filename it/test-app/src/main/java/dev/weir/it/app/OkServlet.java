package dev.weir.it.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.servlet.WeirFilter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Answers any request with "ok" or "degraded", followed by the request's body. */
public final class OkServlet extends HttpServlet {
  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String body = new String(request.getInputStream().readAllBytes(), UTF_8);
    if (request.getHeader("Test-Status") != null) {
      response.setStatus(request.getIntHeader("Test-Status"));
    }
    if (request.getHeader("Test-Count") != null) {
      WeirFilter.count(request);
    }
    response.setContentType("text/plain");
    response.getWriter().print((WeirFilter.isDegraded(request) ? "degraded" : "ok") + body);
  }
}
