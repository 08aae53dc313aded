package dev.weir.benchmarks.overload;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Semaphore;

/** A slow export behind a small pool, and a healthy endpoint that shares Tomcat's threads. */
final class Shop extends HttpServlet {
  static final String EXPORT = "/export";
  static final String HEALTHY = "/orders";
  static final int POOL = 8;
  static final int EXPORT_MILLIS = 50;

  private final Semaphore pool = new Semaphore(POOL, true);

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    if (request.getPathInfo().equals(EXPORT)) {
      pool.acquireUninterruptibly();
      try {
        Thread.sleep(EXPORT_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new ServletException(e);
      } finally {
        pool.release();
      }
    }
    response.getWriter().write("ok");
  }

  void loseHalfThePool() {
    pool.acquireUninterruptibly(POOL / 2);
  }

  /** Lets the backlog out, so that the next run does not find it in Tomcat's threads. */
  void drain() {
    pool.release(Clients.CONNECTIONS);
  }
}
