package dev.weir.console;

import dev.weir.Weir;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;

/**
 * Weir's metrics alone, so that a Prometheus scraper's credential can change nothing. Map it to a
 * path such as {@code /metrics/*}. It needs the init-param {@code role} or {@code token}, as {@link
 * ConsoleServlet} does.
 */
public final class MetricsServlet extends AuthenticatedServlet {
  private static final long serialVersionUID = 1L;

  /** Shows the application's Weir. */
  public MetricsServlet() {
    super(null);
  }

  /** Shows a Weir that the caller has built. */
  public MetricsServlet(Weir weir) {
    super(Objects.requireNonNull(weir, "weir"));
  }

  @Override
  void answer(HttpServletRequest request, HttpServletResponse response) throws IOException {
    authenticate(request, response);
    sendMetrics(request, response);
  }
}
