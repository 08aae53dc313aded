package dev.weir.it.oneclient;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.Server;
import dev.weir.it.harness.War;
import dev.weir.it.redis.Wars;
import dev.weir.redis.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;

/**
 * All cases of {@link OneClientSpec} at once and in real time, with the README's rules on a heap of
 * 256 MB: in memory, and on a Redis of 32 MB. Each store has a run without the bad client and one
 * with it, each on fresh servers.
 */
public final class AllAtOnce {
  /** The README has no JSON, no waiting room, and no breaker on a route that takes uploads. */
  private static final String MORE_RULES =
      """
        upload: {match: POST /upload, by: "json:/to", limit: 100/s, concurrency: 4}
        message: {match: POST /message, by: "json:/to", limit: 10000/month}
        sale: {match: GET /sale, by: global, limit: 50/s paced, fallback: waiting-room}
        orders: {match: /orders, breaker: {open-for: 2s}}
      """;

  /** A log that grows with the calls has thousands. */
  private static final int MOST_LOG_RECORDS_IN_A_MINUTE = 50;

  private record Result(
      Map<String, Integer> successes, String badClient, long heap, long redisMemory, String log) {}

  private final Path folder =
      Files.createTempDirectory(Path.of("target"), "one-client").toAbsolutePath();
  private final SoftAssertions softly = new SoftAssertions();
  private final int seconds;
  private final Container container;

  private AllAtOnce(int seconds, Container container) throws IOException {
    this.seconds = seconds;
    this.container = container;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    var check = new AllAtOnce(Integer.parseInt(args[0]), Container.valueOf(args[1]));
    System.out.println("The containers' logs are in " + check.folder);
    for (String store : List.of("memory", "Redis")) {
      check.judge(store, check.run(store, false), check.run(store, true));
    }
    check.softly.assertAll();
    System.out.println("Passed.");
  }

  private Result run(String store, boolean hasBadClient) throws IOException, InterruptedException {
    String name = store + (hasBadClient ? "-with" : "-without");
    Path log = folder.resolve(name + ".log");
    try (RedisServer redis = store.equals("Redis") ? RedisServer.start("maxmemory 32mb") : null;
        var server =
            new Server(
                container,
                Files.createDirectory(folder.resolve(name)),
                log,
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+DisplayVMOutputToStderr")) {
      App app = server.deploy(war(redis));
      assertThat(app.started()).as(app::log).isTrue();
      var visitors = new Visitors(app);
      visitors.prepare();
      try (var mischief = new Mischief(app, server.listenForHttp2(), seconds)) {
        if (hasBadClient) {
          mischief.start();
        }
        Map<String, Integer> successes = visitors.run(seconds);
        long heap = app.log().contains("OutOfMemoryError") ? -1 : server.liveHeap();
        if (hasBadClient) {
          softly
              .assertThat(mischief.notDone())
              .as("%s: what the bad client never did", name)
              .isEmpty();
        }
        return new Result(successes, mischief.toString(), heap, peakMemory(redis), app.log());
      }
    }
  }

  private static War war(RedisServer redis) throws IOException {
    String readme = Files.readString(Path.of("../../README.md"));
    String rules = find("(?s)## More than one limit.*?```yaml\\R(.*?)```", readme);
    return (redis == null ? new War() : Wars.on(redis, new War()))
        .contextParam("weir.trusted-proxies", "127.0.0.1")
        .storefront()
        .yaml(rules + MORE_RULES);
  }

  private static long peakMemory(RedisServer redis) {
    return redis == null
        ? 0
        : Long.parseLong(find("used_memory_peak:(\\d+)", redis.ask(jedis -> jedis.info("memory"))));
  }

  private static String find(String regex, String text) {
    Matcher found = Pattern.compile(regex).matcher(text);
    assertThat(found.find()).as(regex).isTrue();
    return found.group(1);
  }

  private void judge(String store, Result without, Result with) {
    row("%nOn %s, in %s".formatted(container, store), "", "");
    row("the bad client", "without", "with");
    without
        .successes()
        .forEach(
            (route, expected) -> {
              int left = with.successes().get(route);
              row(route, expected, left);
              softly
                  .assertThat(expected)
                  .as("%s: %s without the bad client", store, route)
                  .isPositive();
              softly
                  .assertThat(100.0 * left / expected)
                  .as("%s: %% of the successes of %s", store, route)
                  .isGreaterThanOrEqualTo(99);
            });
    row("live heap at the end, MB", without.heap() >> 20, with.heap() >> 20);
    row("Redis's peak, MB", without.redisMemory() >> 20, with.redisMemory() >> 20);
    row("log lines", without.log().lines().count(), with.log().lines().count());
    int records = Trial.logRecords(with.log()).size();
    row("Weir's log records", Trial.logRecords(without.log()).size(), records);
    System.out.println(with.badClient());

    softly
        .assertThat(records)
        .as("%s: Weir's log records", store)
        .isLessThanOrEqualTo(MOST_LOG_RECORDS_IN_A_MINUTE * (1 + seconds / 60));
    softly
        .assertThat(
            (without.log() + with.log())
                .lines()
                .filter(line -> line.matches(".*(OutOfMemoryError|store is down).*"))
                .limit(3))
        .as("%s: a full heap or an outage", store)
        .isEmpty();
  }

  private static void row(String name, Object without, Object with) {
    System.out.printf("%-28s %8s %8s%n", name, without, with);
  }
}
