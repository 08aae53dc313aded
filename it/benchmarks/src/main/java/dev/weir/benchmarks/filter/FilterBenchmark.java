package dev.weir.benchmarks.filter;

import dev.weir.benchmarks.harness.Visitor;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Requests of clients that the filter has seen once before. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init")
public class FilterBenchmark extends Visitor {
  private static final int CLIENTS = 10_000;

  @Param("weir")
  public String contestant;

  @Param("plain")
  public String scenario;

  private Filter filter;
  private FakeRequest request;
  private final FakeResponse response = new FakeResponse();
  private boolean passed;
  private final FilterChain chain = (in, out) -> passed = true;

  @Setup
  public void meetClients() throws IOException, ServletException {
    Scenario setting = Scenario.named(scenario);
    filter = Contestant.named(contestant).filter(setting);
    filter.init(new FakeContainer());
    request = new FakeRequest(setting.clientHeader());

    String[] clients = IntStream.range(0, CLIENTS).mapToObj(setting::client).toArray(String[]::new);
    long remaining = setting.quota().permits() - 1L;
    for (String client : clients) {
      // This shows that a rule matched, and that it tells the clients apart.
      if (!send(client) || !response.reportsRemaining(remaining)) {
        throw new IllegalStateException(client + " was not treated as a new client");
      }
    }
    start(shuffled(clients), 0, 1);
    System.gc(); // Clients are old objects in a server.
  }

  @Benchmark
  public void request() throws IOException, ServletException {
    count(send(nextClient()));
  }

  @TearDown
  public void end() {
    verify(Scenario.named(scenario) != Scenario.REFUSAL);
    filter.destroy();
  }

  private boolean send(String client) throws IOException, ServletException {
    request.recycle(client);
    response.reset();
    passed = false;
    filter.doFilter(request, response, chain);
    return passed;
  }
}
