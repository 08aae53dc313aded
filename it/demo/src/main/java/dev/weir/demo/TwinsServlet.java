package dev.weir.demo;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;

/** Two equal shops and a flood for both. Only the rules file tells "on" from "off". */
public final class TwinsServlet extends HttpServlet {
  /** The context attribute under which a test may put a Runnable to replace the export's query. */
  static final String EXPORT_QUERY = "dev.weir.demo.export-query";

  private final Pool offPool = new Pool();
  private final Pool onPool = new Pool();
  private final Exports offExports = new Exports("off/export");
  private final Exports onExports = new Exports("on/export");
  private final Flood flood = new Flood(offExports, onExports);

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    try {
      switch (request.getMethod() + " " + request.getPathInfo()) {
        case "GET /off/export" -> serve(offPool, exportQuery(), response);
        case "GET /on/export" -> serve(onPool, exportQuery(), response);
        case "GET /off/product" -> serve(offPool, Pool.query(10), response);
        case "GET /on/product" -> serve(onPool, Pool.query(10), response);
        case "GET /flood" -> report(response);
        case "POST /flood" -> startFlood(request, response);
        case "DELETE /flood" -> flood.stop();
        default -> response.sendError(HttpServletResponse.SC_NOT_FOUND);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ServletException(e);
    } catch (URISyntaxException e) {
      throw new ServletException(e);
    }
  }

  @Override
  public void destroy() {
    flood.close();
  }

  private Runnable exportQuery() {
    return requireNonNullElse(
        (Runnable) getServletContext().getAttribute(EXPORT_QUERY), Pool.query(2000));
  }

  private static void serve(Pool pool, Runnable query, HttpServletResponse response)
      throws IOException, InterruptedException {
    boolean served = pool.run(query);
    response.setStatus(served ? 200 : 500);
    response.setContentType("text/plain");
    response.getWriter().write(served ? "Canoe" : "No database connection came free.");
  }

  /** Aims at the socket that this request came in on, so that no header can choose the target. */
  private void startFlood(HttpServletRequest request, HttpServletResponse response)
      throws IOException, URISyntaxException {
    InetAddress self = InetAddress.getByName(request.getLocalAddr());
    if (!self.isLoopbackAddress()) {
      response.sendError(HttpServletResponse.SC_FORBIDDEN, "The flood runs on loopback only.");
      return;
    }
    String path = getServletContext().getContextPath() + "/twins/";
    flood.start(
        new URI("http", null, self.getHostAddress(), request.getLocalPort(), path, null, null));
  }

  private void report(HttpServletResponse response) throws IOException {
    response.setContentType("application/json");
    response
        .getWriter()
        .printf(
            """
            {"secondsLeft": %s,
             "off": {"pool": %s, "exports": %s},
             "on": {"pool": %s, "exports": %s}}
            """,
            flood.secondsLeft(),
            offPool.toJson(),
            offExports.toJson(),
            onPool.toJson(),
            onExports.toJson());
  }
}
