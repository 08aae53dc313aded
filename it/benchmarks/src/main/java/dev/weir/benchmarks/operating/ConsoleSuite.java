package dev.weir.benchmarks.operating;

import static dev.weir.benchmarks.harness.Column.adds;
import static dev.weir.benchmarks.harness.Column.count;
import static dev.weir.benchmarks.harness.Column.figure;
import static dev.weir.benchmarks.harness.Column.whole;

import dev.weir.Weir;
import dev.weir.benchmarks.filter.Exchange;
import dev.weir.benchmarks.filter.Scenario;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Jvm;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.benchmarks.harness.Turn;
import dev.weir.benchmarks.http.Answer;
import dev.weir.benchmarks.http.Server;
import dev.weir.benchmarks.http.TomcatServer;
import dev.weir.benchmarks.limiter.Peers;
import dev.weir.console.ConsoleServlet;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletRegistration;
import java.io.IOException;
import java.net.URI;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Requests through the filter while a real console on Tomcat is polled. They keep two threads busy,
 * so that on two cores a poll has no idle one to hide on.
 */
public final class ConsoleSuite implements Suite {
  private static final int THREADS = 2;
  private static final int POLL_MILLIS = 1000;
  private static final String TOKEN = UUID.randomUUID().toString();

  private record Site(List<Runnable> requests, String console) {}

  private final Map<Cell, Site> sites = new HashMap<>();
  private final LongAdder counter = new LongAdder();
  private @Nullable Server server;

  @Override
  public String name() {
    return "console";
  }

  @Override
  public String caption() {
    return "Nanoseconds for a request through the filter, as each of two threads sees it. The"
        + " counter is one LongAdder increment, which is part of each request.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("rules", "10", "1000"));
  }

  @Override
  public List<String> contestants() {
    return List.of("closed", "open", "counter");
  }

  @Override
  public List<Table> tables() {
    return List.of(
        new Table(
            "console",
            count("Rules", "rules"),
            whole("No console", "closed"),
            whole("Open", "open"),
            adds("It adds", "open", "closed"),
            figure("A poll (ms)", "%.1f", row -> row.of("open", 1)),
            figure("The counter", "%.1f", row -> row.of("counter")),
            figure("Its share", "%.1f%%", row -> 100 * row.of("counter") / row.of("closed"))));
  }

  @Override
  public int defaultRounds() {
    return 9;
  }

  @Override
  public List<String> flags() {
    return Jvm.heap("1g");
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options) throws Exception {
    if (contestant.equals("counter")) {
      return List.of(Turn.nanosPerCall(Collections.nCopies(THREADS, counter::increment), 150));
    }
    Site site = sites.get(cell);
    if (site == null) {
      site = open(cell.number("rules"));
      sites.put(cell, site);
      for (int minute = 0; minute < 60; minute++) {
        poll(site.console);
      }
      Turn.nanosPerCall(site.requests, options.number("warmup", 3000));
    }
    // A turn is as long as the time between two polls, and has one.
    String console = site.console;
    var poll = new FutureTask<>(() -> contestant.equals("open") ? poll(console) : 0);
    CompletableFuture.delayedExecutor(POLL_MILLIS / 10, TimeUnit.MILLISECONDS).execute(poll);
    return List.of(Turn.nanosPerCall(site.requests, POLL_MILLIS), poll.get());
  }

  private Site open(int rules) throws Exception {
    if (server == null) {
      server = new TomcatServer();
    }
    Weir weir = Peers.weir(Scenario.pathRules(rules, Quota.AMPLE)).build();
    Filter filter = Exchange.start(new WeirFilter(weir));
    String application =
        server.start(
            "/rules" + rules,
            (classes, context) -> {
              ServletRegistration console = context.addServlet("weir", new ConsoleServlet(weir));
              console.setInitParameter("token", TOKEN);
              console.addMapping("/weir/*");
            });
    return new Site(
        IntStream.range(0, THREADS)
            .mapToObj(i -> new Exchange(filter).admissions(i, THREADS))
            .toList(),
        application + "/weir");
  }

  /** Asks for what the page does, and returns the milliseconds that it took. */
  private static double poll(String console) throws IOException {
    long began = System.nanoTime();
    for (String call : List.of("/api/state", "/api/refused")) {
      Answer.to(URI.create(console + call), "Authorization: Bearer " + TOKEN).expect(200);
    }
    return (System.nanoTime() - began) / 1e6;
  }
}
