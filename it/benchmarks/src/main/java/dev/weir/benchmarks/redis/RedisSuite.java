package dev.weir.benchmarks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Ratio;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.redis.testing.RedisServer;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Throughput through one Redis on loopback, and what that costs Redis. */
public final class RedisSuite implements Suite {
  @Override
  public String name() {
    return "redis";
  }

  @Override
  public String caption() {
    return "Nanoseconds for one decision, over all threads. A load is threads-clients-outcome.";
  }

  @Override
  public List<String> sideCaptions() {
    return List.of(
        "The 99th percentile of a call, in microseconds.",
        "Redis's CPU for one decision, in nanoseconds.",
        "Script calls for a million decisions.",
        "Redis's bytes for each client, after the run.");
  }

  @Override
  public List<Axis> axes() {
    return List.of(
        new Axis(
            "load",
            "1-10000-admitted",
            "64-10000-admitted",
            "200-10000-admitted",
            "64-1-admitted",
            "64-1-refused"));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Contestant.values());
  }

  @Override
  public List<Ratio> ratios() {
    List<String> peers = List.of("bucket4j", "bucket4j-batching", "redisson");
    return List.of(
        new Ratio("window vs best peer", "weir-window", peers),
        new Ratio("bucket vs best peer", "weir-bucket", peers),
        new Ratio("window vs INCR", "weir-window", List.of("incr")),
        new Ratio("bucket vs INCR", "weir-bucket", List.of("incr")));
  }

  /** Bucket4j's batching joins calls for one key, and it is Bucket4j's best only there. */
  @Override
  public boolean enters(String contestant, Cell cell) {
    String load = cell.get("load");
    return switch (Axis.constant(Contestant.class, contestant)) {
      case BUCKET4J -> load.contains("-10000-");
      case BUCKET4J_BATCHING -> load.contains("-1-");
      case REDISSON -> load.startsWith("64") && load.endsWith("admitted");
      case INCR -> load.endsWith("admitted");
      default -> true;
    };
  }

  @Override
  public double measure(String contestant, Cell cell, Options options) throws IOException {
    return measureAll(contestant, cell, options).get(0);
  }

  @Override
  public List<Double> measureAll(String contestant, Cell cell, Options options) throws IOException {
    try (RedisServer redis = RedisServer.start()) {
      String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
      List<String> command =
          new ArrayList<>(List.of(java, "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"));
      options.text("jvm").ifPresent(more -> command.addAll(List.of(more.trim().split("\\s+", -1))));
      command.addAll(
          List.of(
              "-cp",
              System.getProperty("java.class.path"),
              Load.class.getName(),
              redis.address(),
              contestant));
      command.addAll(List.of(cell.get("load").split("-", -1)));
      command.addAll(
          List.of("" + options.number("warmup", 4500), "" + options.number("time", 1200)));
      Process load = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
      List<String> lines = new String(load.getInputStream().readAllBytes(), UTF_8).lines().toList();
      if (load.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(contestant + " failed");
      }
      return Stream.of(lines.get(lines.size() - 1).replaceAll("[\\[\\]]", "").split(","))
          .map(Double::valueOf)
          .toList();
    }
  }
}
