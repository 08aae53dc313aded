package dev.weir.benchmarks.overload;

import dev.weir.Weir;
import dev.weir.benchmarks.simulation.Netflix;
import dev.weir.servlet.WeirFilter;
import dev.weir.testing.Simulation.Door;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Optional;

/** What stands between the flood and the shop. */
enum Contestant {
  /** No flood and no filter: the latencies to compare with. */
  IDLE,
  UNPROTECTED,
  WEIR_FIXED,
  /** The same, and both endpoints under one wider bulkhead. */
  WEIR_NESTED,
  WEIR_AUTO,
  GRADIENT2,
  VEGAS;

  /** A little above the pool, so that a freed connection finds a request waiting for it. */
  private static final String SLOTS = String.valueOf(Shop.POOL + 2);

  boolean adapts() {
    return this == WEIR_AUTO || this == GRADIENT2 || this == VEGAS;
  }

  Optional<Filter> filter() {
    return switch (this) {
      case IDLE, UNPROTECTED -> Optional.empty();
      case WEIR_FIXED -> weir(export(SLOTS));
      case WEIR_NESTED ->
          weir(export(SLOTS).set("rules.all.match", "/api/*").set("rules.all.concurrency", "50"));
      case WEIR_AUTO -> weir(export("auto"));
      case GRADIENT2 -> netflix(Netflix.GRADIENT2_WINDOWED);
      case VEGAS -> netflix(Netflix.VEGAS_WINDOWED);
    };
  }

  private static Weir.Builder export(String concurrency) {
    return Weir.builder()
        .set("rules.export.match", "/api" + Shop.EXPORT)
        .set("rules.export.concurrency", concurrency);
  }

  private static Optional<Filter> weir(Weir.Builder rules) {
    return Optional.of(new WeirFilter(rules.build()));
  }

  private static Optional<Filter> netflix(Netflix limit) {
    Door door = limit.door(() -> System.nanoTime() / 1000);
    return Optional.of(
        (request, response, chain) -> {
          boolean isExport = ((HttpServletRequest) request).getPathInfo().equals(Shop.EXPORT);
          Optional<Runnable> leave = isExport ? door.enter() : Optional.of(() -> {});
          if (leave.isEmpty()) {
            ((HttpServletResponse) response).setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
            return;
          }
          try {
            chain.doFilter(request, response);
          } finally {
            leave.get().run();
          }
        });
  }
}
