package dev.weir.demo;

import static java.util.stream.Collectors.joining;

import dev.weir.servlet.WeirFilter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;

/** The shop's API, with canned answers. Only the product list knows that Weir is there. */
public final class ShopServlet extends HttpServlet {
  private static final List<String> PRODUCTS =
      List.of("Canoe", "Paddle", "Waders", "Dry bag", "Fly rod", "River map");

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    switch (request.getMethod() + " " + request.getPathInfo()) {
      case "GET /search" -> send(response, "{\"found\": \"Canoe\"}");
      case "GET /products" -> send(response, products(request));
      case "GET /offers" -> send(response, "{\"offer\": \"Picked for you: 20% off waders\"}");
      case "POST /cart" -> send(response, "{\"added\": \"Paddle\"}");
      case "POST /coupons" -> send(response, "{\"coupon\": \"accepted\"}");
      case "POST /orders" -> send(response, "{\"order\": \"placed\"}");
      default -> response.sendError(HttpServletResponse.SC_NOT_FOUND);
    }
  }

  private static String products(HttpServletRequest request) {
    // With "fallback: proceed", a request over the limit still arrives, and gets a cheaper answer.
    int count = WeirFilter.isDegraded(request) ? 2 : PRODUCTS.size();
    return PRODUCTS.stream().limit(count).collect(joining("\", \"", "[\"", "\"]"));
  }

  private static void send(HttpServletResponse response, String json) throws IOException {
    response.setContentType("application/json");
    response.getWriter().write(json);
  }
}
