package dev.weir.benchmarks;

import com.google.common.base.Stopwatch;
import dev.weir.benchmarks.breaker.BreakerSuite;
import dev.weir.benchmarks.cache.CacheSuite;
import dev.weir.benchmarks.cache.UrlsSuite;
import dev.weir.benchmarks.filter.CallsSuite;
import dev.weir.benchmarks.filter.FilterSuite;
import dev.weir.benchmarks.filter.PlansSuite;
import dev.weir.benchmarks.filter.PolicySuite;
import dev.weir.benchmarks.harness.Contest;
import dev.weir.benchmarks.harness.Jvm;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.http.FeaturesSuite;
import dev.weir.benchmarks.http.HttpSuite;
import dev.weir.benchmarks.limiter.ExactnessSuite;
import dev.weir.benchmarks.limiter.GrowthSuite;
import dev.weir.benchmarks.limiter.HeapSuite;
import dev.weir.benchmarks.limiter.MemorySuite;
import dev.weir.benchmarks.operating.ConsoleSuite;
import dev.weir.benchmarks.operating.ReloadSuite;
import dev.weir.benchmarks.overload.OverloadSuite;
import dev.weir.benchmarks.page.Page;
import dev.weir.benchmarks.redis.RedisSuite;
import dev.weir.benchmarks.simulation.SimulationSuite;
import dev.weir.benchmarks.websocket.WebSocketSuite;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs the suites that the command line picks, each in a JVM of its own. */
public final class Main {
  /** The property that tells such a JVM its suite. */
  private static final String SUITE = "weir.suite";

  private static final List<Suite> SUITES =
      List.of(
          new PlansSuite(),
          new PolicySuite(),
          new CallsSuite(),
          new WebSocketSuite(),
          new CacheSuite(),
          new UrlsSuite(),
          new ConsoleSuite(),
          new ReloadSuite(),
          new FilterSuite(),
          new MemorySuite(),
          new HttpSuite(),
          new FeaturesSuite(),
          new GrowthSuite(),
          new HeapSuite(),
          new ExactnessSuite(),
          new BreakerSuite(),
          new RedisSuite(),
          new OverloadSuite(),
          new SimulationSuite());

  private Main() {}

  public static void main(String[] args) throws Exception {
    if (List.of(args).contains("--help")) {
      System.out.print(Options.usage(SUITES));
      return;
    }
    Options options;
    List<Contest> contests;
    try {
      options = Options.parse(List.of(args), SUITES);
      contests = Contest.pickedBy(options);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n\n" + Options.usage(SUITES));
      System.exit(2);
      return;
    }
    String own = System.getProperty(SUITE);
    if (own == null) {
      System.exit(launch(contests, options, args));
    }
    Jvm.exitOnFailure();
    for (Contest contest : contests) {
      if (contest.suite().name().equals(own)) {
        run(contest, options);
      }
    }
    System.exit(0); // Servers and peers leave threads running.
  }

  /** A suite that fails does not cost the others their turn. Returns the exit status. */
  private static int launch(List<Contest> contests, Options options, String[] args)
      throws Exception {
    if (options.writes()) {
      Page page = Page.read();
      contests.forEach(c -> c.suite().tables().forEach(table -> page.block(table.name())));
    }
    List<String> failed = new ArrayList<>();
    for (Contest contest : contests) {
      String name = contest.suite().name();
      List<String> flags = new ArrayList<>(contest.suite().flags());
      flags.add("-D" + SUITE + "=" + name);
      Stopwatch time = Stopwatch.createStarted();
      if (Jvm.of(flags, options, Main.class, List.of(args)).inheritIO().start().waitFor() != 0) {
        failed.add(name);
      }
      System.err.println(name + " took " + time);
    }
    if (!failed.isEmpty()) {
      System.err.println("Failed: " + String.join(", ", failed));
    }
    return failed.isEmpty() ? 0 : 1;
  }

  private static void run(Contest contest, Options options) throws Exception {
    // JMH passes on whatever a fork prints.
    PrintStream out = System.out;
    System.setOut(System.err);
    try (Suite suite = contest.suite()) {
      Map<String, String> tables = contest.run();
      out.printf("## %s%n%n%s%n%n", suite.name(), suite.caption());
      tables.values().forEach(out::println);
      if (options.writes()) {
        Page page = Page.read();
        tables.forEach((name, table) -> page.replace(name, table + "\n" + contest.method()));
        page.write();
      }
    }
  }
}
