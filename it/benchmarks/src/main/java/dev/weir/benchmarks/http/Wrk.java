package dev.weir.benchmarks.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Options;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The load generator wrk, which must be on the path, as must {@code timeout}. */
public final class Wrk {
  private static final Pattern RATE = Pattern.compile("Requests/sec: +([\\d.]+)");
  private static final Pattern REQUESTS = Pattern.compile("(\\d+) requests in");
  private static final Pattern FAILED = Pattern.compile("Non-2xx or 3xx responses: (\\d+)");

  /** A container's own filter lets a request by when its period turns over. */
  private static final int STRAY_ADMISSIONS = 16;

  private final Set<Cell> warmCells = new HashSet<>();
  private final Set<URI> warmUris = new HashSet<>();

  /**
   * One turn, after a warm-up if it is the URI's first. The first of a cell warms up four times as
   * long, as it has the container's code compiled for the others too.
   */
  public double nanosPerRequest(URI uri, boolean admits, Cell cell, Options options)
      throws IOException, InterruptedException {
    if (warmUris.add(uri)) {
      run(uri, admits, options.number("warmup", 1500) * (warmCells.add(cell) ? 4 : 1));
    }
    return run(uri, admits, options.number("time", 350));
  }

  /** wrk's own durations are whole seconds, but it also reports when it is interrupted. */
  private static double run(URI uri, boolean admits, int millis)
      throws IOException, InterruptedException {
    String seconds = Double.toString(millis / 1000.0);
    List<String> command = new ArrayList<>();
    command.addAll(List.of("timeout", "--foreground", "--preserve-status", "-sINT", seconds));
    command.addAll(List.of("wrk", "-t1", "-c16", "-d" + (millis / 1000 + 2) + "s", uri.toString()));
    Process wrk = new ProcessBuilder(command).redirectErrorStream(true).start();
    String report = new String(wrk.getInputStream().readAllBytes(), UTF_8);
    double requests = number(REQUESTS, report);
    double failed = number(FAILED, report);
    if (wrk.waitFor() != 0
        || requests == 0
        || report.contains("Socket errors")
        || (admits ? failed > 0 : requests - failed > STRAY_ADMISSIONS)) {
      throw new IllegalStateException(
          "Not every request was " + (admits ? "served" : "refused") + ":\n" + report);
    }
    return 1e9 / number(RATE, report);
  }

  private static double number(Pattern pattern, String report) {
    Matcher found = pattern.matcher(report);
    return found.find() ? Double.parseDouble(found.group(1)) : 0;
  }
}
