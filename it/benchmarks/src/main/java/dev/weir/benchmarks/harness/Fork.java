package dev.weir.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** One JMH benchmark in a fresh JVM, so that no contestant inherits another's heap or profile. */
public final class Fork {
  /** JMH's loop is compiled on the stack at first; only a later iteration enters compiled code. */
  private static final int WARMUP_ITERATIONS = 2;

  private final ChainedOptionsBuilder jmh = new OptionsBuilder();
  private final List<String> flags = new ArrayList<>();
  private final Options options;

  public Fork(Class<?> benchmark, String contestant, Options options) {
    this.options = options;
    jmh.include(Pattern.quote(benchmark.getName() + "."))
        .param("contestant", contestant)
        .forks(1)
        .measurementIterations(1)
        .shouldFailOnError(true);
    options.text("profiler").ifPresent(jmh::addProfiler);
  }

  public Fork param(String name, String value) {
    jmh.param(name, value);
    return this;
  }

  public Fork threads(int threads) {
    jmh.threads(threads);
    return this;
  }

  public Fork heap(String size) {
    return flags(Jvm.heap(size));
  }

  public Fork flags(List<String> more) {
    flags.addAll(more);
    return this;
  }

  /** The average time of a call, as one thread sees it. */
  public double nanosPerCall(int defaultWarmupMillis, int defaultMillis) throws RunnerException {
    int warmup = options.number("warmup", defaultWarmupMillis);
    jmh.mode(Mode.AverageTime)
        .timeUnit(TimeUnit.NANOSECONDS)
        .warmupIterations(WARMUP_ITERATIONS)
        .warmupTime(TimeValue.milliseconds(warmup / WARMUP_ITERATIONS))
        .measurementTime(TimeValue.milliseconds(options.number("time", defaultMillis)));
    return run().getPrimaryResult().getScore();
  }

  /** Calls the benchmark once, and returns what it left in one of its {@code AuxCounters}. */
  public double counter(String name) throws RunnerException {
    jmh.mode(Mode.SingleShotTime).warmupIterations(0);
    return requireNonNull(run().getSecondaryResults().get(name), name).getScore();
  }

  private RunResult run() throws RunnerException {
    flags(options.flags());
    var verbosity = options.text("profiler").isPresent() ? VerboseMode.NORMAL : VerboseMode.SILENT;
    jmh.verbosity(verbosity).jvmArgs(flags.toArray(String[]::new));
    return new Runner(jmh.build()).runSingle();
  }
}
