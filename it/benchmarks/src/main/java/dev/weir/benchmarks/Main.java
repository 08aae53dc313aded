package dev.weir.benchmarks;

import dev.weir.benchmarks.breaker.BreakerSuite;
import dev.weir.benchmarks.filter.FilterSuite;
import dev.weir.benchmarks.harness.Contest;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.http.HttpSuite;
import dev.weir.benchmarks.limiter.ExactnessSuite;
import dev.weir.benchmarks.limiter.HeapSuite;
import dev.weir.benchmarks.limiter.MemorySuite;
import dev.weir.benchmarks.overload.OverloadSuite;
import dev.weir.benchmarks.redis.RedisSuite;
import dev.weir.benchmarks.simulation.SimulationSuite;
import java.io.PrintStream;
import java.util.List;

/** Runs the suites that the command line picks, and prints a Markdown table for each. */
public final class Main {
  private static final List<Suite> SUITES =
      List.of(
          new MemorySuite(),
          new HeapSuite(),
          new FilterSuite(),
          new HttpSuite(),
          new ExactnessSuite(),
          new BreakerSuite(),
          new SimulationSuite(),
          new OverloadSuite(),
          new RedisSuite());

  private Main() {}

  public static void main(String[] args) throws Exception {
    if (List.of(args).contains("--help")) {
      System.out.print(Options.usage(SUITES));
      return;
    }
    List<Contest> contests;
    try {
      Options options = Options.parse(List.of(args), SUITES);
      contests = Contest.pickedBy(options);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n\n" + Options.usage(SUITES));
      System.exit(2);
      return;
    }
    // JMH passes on whatever a fork prints.
    PrintStream tables = System.out;
    System.setOut(System.err);
    for (Contest contest : contests) {
      tables.println(contest.run());
    }
  }
}
