package dev.weir.benchmarks.redis;

import static dev.weir.benchmarks.harness.Column.figure;
import static dev.weir.benchmarks.harness.Column.micros;
import static dev.weir.benchmarks.harness.Column.times;
import static dev.weir.benchmarks.harness.Column.words;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Column;
import dev.weir.benchmarks.harness.Jvm;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.redis.testing.RedisServer;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Throughput through one Redis on loopback, and what that costs Redis. */
public final class RedisSuite implements Suite {
  private static final List<String> BUCKET4J = List.of("bucket4j", "bucket4j-batching");

  /** Threads, clients and the outcome. */
  private static final Map<String, String> LOADS =
      ImmutableMap.of(
          "1-10000-admitted", "1 thread",
          "64-10000-admitted", "64 threads, 10,000 clients",
          "200-10000-admitted", "200 threads, 10,000 clients",
          "64-1-admitted", "64 threads, one key",
          "64-1-refused", "64 threads, one exhausted client");

  @Override
  public String name() {
    return "redis";
  }

  @Override
  public String caption() {
    return "Microseconds for one decision, over all threads, and what it costs Redis.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("load", List.copyOf(LOADS.keySet())));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Contestant.values());
  }

  @Override
  public List<Table> tables() {
    Column load = words("Load", row -> requireNonNull(LOADS.get(row.cell().get("load"))));
    return List.of(
        new Table(
            "redis",
            load,
            micros("Window", "weir-window"),
            micros("Bucket", "weir-bucket"),
            figure("Bucket4j", "%,.1f", row -> row.of(row.best(BUCKET4J)) / 1000),
            micros("Redisson", "redisson"),
            micros("INCR", "incr"),
            against("Against Bucket4j", BUCKET4J),
            against("Against INCR", List.of("incr"))),
        new Table(
            "redis-costs",
            words("Window, bucket, Bucket4j", load.text()),
            three("p99 (ms)", "%.2f", 1, 1000),
            three("Redis's CPU each (µs)", "%.1f", 2, 1000),
            three("Calls for 1,000", "%.2f", 3, 1000),
            three("Redis's bytes for each client", "%.0f", 4, 1)));
  }

  private static Column against(String heading, List<String> peers) {
    return times(heading, "weir-window", peers).and(times("", "weir-bucket", peers));
  }

  private static Column three(String heading, String format, int figure, int unit) {
    return figure(heading, format, row -> row.of("weir-window", figure) / unit)
        .and(figure("", format, row -> row.of("weir-bucket", figure) / unit))
        .and(figure("", format, row -> row.of(row.best(BUCKET4J), figure) / unit));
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
  public List<Double> measure(String contestant, Cell cell, Options options) throws IOException {
    try (RedisServer redis = RedisServer.start()) {
      List<String> args = new ArrayList<>(List.of(redis.address(), contestant));
      args.addAll(List.of(cell.get("load").split("-", -1)));
      args.addAll(List.of("" + options.number("warmup", 4500), "" + options.number("time", 1200)));
      Process load =
          Jvm.of(Jvm.heap("1g"), options, Load.class, args).redirectError(Redirect.INHERIT).start();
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
