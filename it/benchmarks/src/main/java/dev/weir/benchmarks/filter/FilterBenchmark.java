package dev.weir.benchmarks.filter;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Fork;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Visitor;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import java.util.Objects;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.runner.RunnerException;

/** Requests of clients that the filter has seen once before. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init")
public class FilterBenchmark extends Visitor {
  static final int CLIENTS = 10_000;

  @Param("weir")
  public String contestant;

  @Param("plain")
  public String scenario;

  private Scenario setting;
  private Filter filter;
  private Exchange exchange;

  static double nanos(String contestant, Scenario scenario, Options options)
      throws RunnerException {
    return new Fork(FilterBenchmark.class, contestant, options)
        .param("scenario", Axis.word(scenario))
        .heap(scenario == Scenario.WAITING_ROOM ? "1g" : "256m") // Each ticket is kept.
        .nanosPerCall(1300, 400);
  }

  @Setup
  public void meetClients() throws ServletException {
    setting = Scenario.named(scenario);
    filter = Exchange.start(Contestant.named(contestant).filter(setting));
    exchange = new Exchange(filter);
    setting.prepare(exchange);

    String[] clients =
        IntStream.range(0, setting.clients()).mapToObj(setting::client).toArray(String[]::new);
    for (String client : clients) {
      // This shows that a rule matched, and that it tells the clients apart.
      if (!exchange.send(client) || !exchange.response.reportsRemaining(setting.permits() - 1L)) {
        throw new IllegalStateException(client + " was not treated as a new client");
      }
    }
    if (setting.refuses()) {
      for (String client : clients) {
        exchange.send(client);
        checkStep();
      }
    }
    start(shuffled(clients), 0, 1);
    System.gc(); // Clients are old objects in a server.
  }

  @Benchmark
  public void request() {
    count(exchange.send(nextClient()));
  }

  @TearDown
  public void end() {
    verify(!setting.refuses() || setting == Scenario.PROCEED);
    checkStep();
    filter.destroy();
  }

  private void checkStep() {
    if (!Objects.equals(exchange.fallback(), setting.step())) {
      throw new IllegalStateException("An answer came from the step " + exchange.fallback());
    }
  }
}
