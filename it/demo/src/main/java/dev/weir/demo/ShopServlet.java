package dev.weir.demo;

import static java.time.temporal.ChronoUnit.MILLIS;

import dev.weir.servlet.WeirFilter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The shop's API, with canned answers. Only products and reports know that Weir is there. */
public final class ShopServlet extends HttpServlet {
  private static final String REPORTS = "/reports/";

  private record Answer(int status, String json) {}

  private final Backend backend = new Backend();
  private final Reports reports = new Reports(backend);

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Answer answer;
    try {
      answer = answer(request, response);
    } catch (Backend.Broken e) {
      answer = new Answer(500, "{\"error\": \"The backend is broken\"}");
    }
    response.setStatus(answer.status);
    response.setContentType("application/json");
    response.getWriter().write(answer.json);
  }

  @Override
  public void destroy() {
    reports.close();
  }

  private Answer answer(HttpServletRequest request, HttpServletResponse response)
      throws Backend.Broken {
    String route = request.getMethod() + " " + request.getPathInfo();
    if (route.startsWith("GET " + REPORTS)) {
      return poll(request.getPathInfo().substring(REPORTS.length()), response);
    }
    return switch (route) {
      case "GET /search" -> ok("{\"found\": \"Canoe\"}");
      case "POST /cart" -> ok("{\"added\": \"Paddle\"}");
      case "POST /coupons" -> ok("{\"coupon\": \"accepted\"}");
      case "POST /orders" -> ok("{\"order\": \"placed\"}");
      case "POST /login" -> logIn(request.getParameter("password"));
      case "GET /prices" ->
          query("{\"Canoe\": 890, \"asOf\": \"" + Instant.now().truncatedTo(MILLIS) + "\"}");
      case "GET /products" -> products(request);
      case "GET /stock" -> query("{\"Old Mill\": \"3 canoes\", \"Lock Street\": \"sold out\"}");
      case "GET /offers" -> query("{\"offer\": \"Picked for you: 20% off waders\"}");
      case "POST /reports" -> report(request, response);
      case "GET /backend" -> backendState();
      case "PUT /backend" -> {
        backend.setBroken(Boolean.parseBoolean(request.getParameter("broken")));
        yield backendState();
      }
      default -> notFound();
    };
  }

  private static Answer logIn(@Nullable String password) {
    return "paddle".equals(password)
        ? ok("{\"login\": \"welcome\"}")
        : new Answer(401, "{\"error\": \"Wrong password\"}");
  }

  /** With "fallback: proceed", a refused request still arrives, and gets a cheaper answer. */
  private Answer products(HttpServletRequest request) throws Backend.Broken {
    return WeirFilter.isDegraded(request)
        ? ok("[\"Canoe\", \"Paddle\"]")
        : query("[\"Canoe\", \"Paddle\", \"Waders\", \"Dry bag\", \"Fly rod\", \"River map\"]");
  }

  private Answer report(HttpServletRequest request, HttpServletResponse response)
      throws Backend.Broken {
    if (!WeirFilter.isDegraded(request)) {
      return query(Reports.REPORT);
    }
    String id = reports.order().orElse(null);
    if (id == null) {
      return new Answer(503, "{\"error\": \"The queue is full\"}");
    }
    response.setHeader("Location", request.getContextPath() + "/api" + REPORTS + id);
    return notYet(response);
  }

  private Answer poll(String id, HttpServletResponse response) {
    return reports
        .find(id)
        .map(job -> job.isDone() ? ok(Reports.REPORT) : notYet(response))
        .orElseGet(ShopServlet::notFound);
  }

  private static Answer notYet(HttpServletResponse response) {
    response.setHeader("Retry-After", "1");
    return new Answer(202, "{\"report\": \"queued\"}");
  }

  private Answer backendState() {
    return ok("{\"broken\": " + backend.isBroken() + "}");
  }

  private Answer query(String json) throws Backend.Broken {
    return ok(backend.query(json));
  }

  private static Answer ok(String json) {
    return new Answer(200, json);
  }

  private static Answer notFound() {
    return new Answer(404, "{\"error\": \"Not found\"}");
  }
}
