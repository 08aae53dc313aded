package dev.weir.benchmarks.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The load generator wrk, which must be on the path. */
final class Wrk {
  private static final Pattern RATE = Pattern.compile("Requests/sec: +([\\d.]+)");

  private Wrk() {}

  /** Runs 16 connections for this long, rounded up to seconds. */
  static double nanosPerRequest(URI uri, int millis) throws IOException, InterruptedException {
    String duration = "-d" + (millis + 999) / 1000 + "s";
    Process wrk =
        new ProcessBuilder("wrk", "-t1", "-c16", duration, uri.toString())
            .redirectErrorStream(true)
            .start();
    String report = new String(wrk.getInputStream().readAllBytes(), UTF_8);
    Matcher rate = RATE.matcher(report);
    if (wrk.waitFor() != 0 || !rate.find() || report.contains("Non-2xx")) {
      throw new IllegalStateException("Not every request was served:\n" + report);
    }
    return 1e9 / Double.parseDouble(rate.group(1));
  }
}
