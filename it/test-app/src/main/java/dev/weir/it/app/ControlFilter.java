package dev.weir.it.app;

import dev.weir.Decision;
import dev.weir.FakeClock;
import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Does what a test asks inside the application. It stands first, so no rule counts these calls. */
public final class ControlFilter extends HttpFilter {
  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException {
    String uri = request.getRequestURI();
    switch (uri.substring(uri.lastIndexOf('/') + 1)) {
      case "set-clock" -> clock().set(Instant.parse(request.getQueryString()));
      case "new-session" -> response.getWriter().print(request.getSession().getId());
      case "acquire" -> response.getWriter().print(acquire(request));
      case "acquire-many" -> response.getWriter().print(acquireMany(request));
      case "override" ->
          WeirFilter.weir(getServletContext())
              .control()
              .override(request.getParameter("key"), request.getParameter("value"), "test");
      case "used" -> response.getWriter().print(used(request));
      case "thread" -> response.getWriter().print(Thread.currentThread());
      case "minor-version" -> response.getWriter().print(getServletContext().getMinorVersion());
      case "load" -> response.getWriter().print(load());
      case "call" -> callAndNeverEnd(request.getParameter("rule"));
      case "journal" -> response.getWriter().print(Journal.of(request.getParameter("id")));
      case "release" -> Journal.of(request.getParameter("id")).release();
      default -> response.sendError(HttpServletResponse.SC_NOT_FOUND);
    }
  }

  private FakeClock clock() {
    return (FakeClock) getServletContext().getAttribute(WeirFilter.CLOCK);
  }

  /** An application that starts with its first request may have no Weir yet. */
  private String load() {
    return getServletContext().getAttribute(Weir.class.getName()) instanceof Weir weir
        ? Loads.of(weir)
        : "";
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void callAndNeverEnd(String rule) {
    WeirFilter.weir(getServletContext())
        .rule(rule)
        .callAsync(CompletableFuture<String>::new, Duration.ofHours(1));
  }

  private long used(HttpServletRequest request) {
    return WeirFilter.weir(getServletContext())
        .rule(request.getParameter("rule"))
        .client(request.getParameter("key"))
        .usage()
        .get(0)
        .used();
  }

  /** Asks once for each of so many keys, and counts those that are allowed. */
  private long acquireMany(HttpServletRequest request) {
    Limiter rule = WeirFilter.weir(getServletContext()).rule(request.getParameter("rule"));
    return IntStream.range(0, Integer.parseInt(request.getParameter("keys")))
        .filter(key -> rule.tryAcquire("key" + key).allowed())
        .count();
  }

  private String acquire(HttpServletRequest request) {
    Decision decision =
        WeirFilter.weir(getServletContext())
            .rule(request.getParameter("rule"))
            .tryAcquire(request.getParameter("key"));
    return (decision.allowed() ? "allowed, " : "refused, ") + decision.remaining() + " left";
  }
}
