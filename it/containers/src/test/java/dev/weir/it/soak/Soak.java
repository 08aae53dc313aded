package dev.weir.it.soak;

import static dev.weir.testing.Eventually.until;
import static java.lang.System.currentTimeMillis;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.War;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;

/**
 * Three containers with the demo's rules, under load. In each round of about a minute Redis is
 * frozen, killed and failed over, the rules are edited and overridden, and a node is redeployed.
 * The first node never is, so that a leak in it adds up.
 */
public final class Soak implements AutoCloseable {
  private static final Path DEMO = Path.of("../demo/src/main/webapp/WEB-INF");
  private static final Duration CALM = Duration.ofSeconds(7);

  private static final Duration OUTAGE = Duration.ofSeconds(4);

  /** The few callers may all wait out the store's timeout at one node before they try the next. */
  private static final Duration FREEZE = Duration.ofSeconds(7);

  /** The demo has no leases, queue or long window. The probe's count tells which edit applies. */
  private static final String MORE_RULES =
      """

        probe: {match: /probe, by: user, limit: %d/10s}
        quota: {match: GET /quota, by: user, limit: 5/30s, fallback: cache}
        work:
          match: GET /work
          by: user
          concurrency: 1
          concurrency-per-client: 2
          wait: 100ms
      """;

  /** A figure, and by how much it may grow from the end of the first third of the rounds. */
  private record Gauge(long slack, List<Long> readings) {}

  private final Path folder = Files.createTempDirectory(Path.of("target"), "soak").toAbsolutePath();

  /** Every call has the test's own headers, which would keep the shared cache empty. */
  private final String demoRules =
      Files.readString(DEMO.resolve("weir.yaml"))
          .replace(
              "fallback: shared-cache", "fallback: shared-cache\n    cache-ignore: header:Test-*");

  private final RedisPair redis = new RedisPair();
  private final List<Node> nodes = new ArrayList<>();
  private final Audit audit = new Audit(3);
  private final Map<String, Gauge> gauges = new LinkedHashMap<>();
  private int probeLimit = 1000;
  private int outages;

  private Soak() throws IOException {}

  public static void main(String[] args) throws IOException {
    try (var soak = new Soak()) {
      soak.run(Duration.ofMinutes(Long.parseLong(args[0])));
    }
    say("Passed.");
  }

  private void run(Duration length) throws IOException {
    say("The containers' logs are in " + folder);
    write(rules());
    for (var container : List.of(Container.TOMCAT_11, Container.JETTY_EE10, Container.TOMCAT_10)) {
      nodes.add(new Node(container, folder, this::war));
    }
    awaitSharing();

    long end = currentTimeMillis() + length.toMillis();
    var traffic = new Traffic(nodes, Route.allIn(rules()), audit);
    try (traffic) {
      for (int round = 1; currentTimeMillis() < end; round++) {
        say("Round " + round);
        round(nodes.get(1 + round % 2), traffic);
      }
    }
    until("every lease is back", () -> redis.primary().ask(j -> j.keys("*:in-flight")).isEmpty());
    judge(traffic);
  }

  private void round(Node toRedeploy, Traffic traffic) {
    sleep(CALM);
    outage("frozen", () -> redis.freeze(() -> sleep(FREEZE)));
    reload();
    outage("killed", () -> redis.crash(() -> sleep(OUTAGE)));
    traffic.whilePaused(this::assertNoSlotIsHeld);
    App gone = toRedeploy.redeploy();
    sleep(CALM);
    redis.awaitReplica();
    outage("failed over", redis::failOver);
    redis.restoreReplica();
    traffic.whilePaused(
        () -> {
          assertNoSlotIsHeld();
          until("the old class loader has gone", () -> !gone.isLoaded());
          measure();
        });
  }

  private void outage(String what, Runnable fault) {
    long from = currentTimeMillis();
    fault.run();
    long over = currentTimeMillis();
    awaitSharing();
    audit.outage(from, currentTimeMillis());
    outages++;
    say(
        "  Redis %s for %d ms, in use again %d ms later"
            .formatted(what, over - from, currentTimeMillis() - over));
    sleep(CALM);
  }

  /** Waits until the nodes count one client together. */
  private void awaitSharing() {
    until(
        "the nodes share their counts",
        () -> {
          String user = UUID.randomUUID().toString();
          List<Long> left =
              apps().map(app -> app.get("/probe").user(user).send().remaining()).toList();
          return left.equals(List.of(probeLimit - 1L, probeLimit - 2L, probeLimit - 3L));
        });
  }

  /** A broken edit, a good one and an override. */
  private void reload() {
    write(rules() + "  broken: [");
    sleep(Duration.ofMillis(1500));
    probeLimit++;
    write(rules());
    until(
        "every node has reloaded",
        () -> apps().allMatch(app -> app.get("/probe").send().limit() == probeLimit));
    String override = "/control/override?key=rules.work.concurrency&value=" + (1 + probeLimit % 2);
    assertThat(nodes.get(probeLimit % 3).app().get(override).status()).isEqualTo(200);
  }

  private void assertNoSlotIsHeld() {
    apps().forEach(app -> app.awaitLoad(""));
  }

  private void measure() {
    for (Node node : nodes) {
      note(node.container + " heap, kB", 2048, node.server.liveHeap() >> 10);
      note(node.container + " threads", 2, node.server.foreignThreads().size());
    }
    note("Redis data, kB", 256, redis.bytes() >> 10);
    note("Redis connections", 4, redis.primary().clients());
  }

  private void note(String name, long slack, long reading) {
    gauges.computeIfAbsent(name, key -> new Gauge(slack, new ArrayList<>())).readings.add(reading);
  }

  private void judge(Traffic traffic) throws IOException {
    var softly = new SoftAssertions();
    traffic.answers.forEach(
        (rule, answers) -> {
          say(rule + ": " + answers);
          softly.assertThat(answers.keySet()).as(rule).anyMatch(how -> how.endsWith("passed"));
        });
    softly.assertThat(traffic.faults.stream().limit(20)).as("wrong answers").isEmpty();

    say("%.0f%% of the passes were outside outages".formatted(100 * audit.strictShare()));
    softly.assertThat(audit.strictShare()).as("the passes outside outages").isGreaterThan(0.3);
    softly.assertThat(audit.excesses()).as("excesses").isEmpty();

    gauges.forEach(
        (name, gauge) -> {
          List<Long> readings = gauge.readings;
          say(name + ": " + readings);
          softly
              .assertThat(readings.get(readings.size() - 1))
              .as(name)
              .isLessThanOrEqualTo(readings.get(readings.size() / 3) + gauge.slack);
        });
    softly
        .assertThat(redis.keysWithoutExpiry())
        .as("keys without an expiry")
        .allMatch(key -> key.contains("{shelf:overrides}"));
    for (Node node : nodes) {
      long seen =
          Files.readAllLines(node.log).stream().filter(l -> l.contains("store is down")).count();
      softly.assertThat(seen).as("outages that %s logged", node.container).isEqualTo(outages);
    }
    softly.assertAll();
  }

  private Stream<App> apps() {
    return nodes.stream().map(Node::app);
  }

  private String rules() {
    return demoRules + MORE_RULES.formatted(probeLimit);
  }

  private void write(String rules) {
    try {
      Path next = Files.writeString(folder.resolve("next"), rules);
      Files.move(next, folder.resolve("weir.yaml"), ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The cache is small, so that it is full, and flat, within a few rounds. */
  private War war() {
    return new War()
        .jars(Path.of("../runtimes/redis/target/jars"))
        .filter("IdentityFilter")
        .weirFilter("weir")
        .servlet("WorkServlet", "/*")
        .file("/WEB-INF/offers.json", "{}")
        .contextParam("weir.config", folder.resolve("weir.yaml").toString())
        .contextParam("weir.store", redis.url())
        .contextParam("weir.secret", "s3cret")
        .contextParam("weir.namespace", "shop")
        .contextParam("weir.store-timeout", "2s")
        .contextParam("weir.cache-size", "256kB")
        .contextParam("weir.cache-entry-size", "16kB");
  }

  private static void sleep(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static void say(String line) {
    System.out.printf("%tT %s%n", currentTimeMillis(), line);
  }

  @Override
  public void close() {
    nodes.forEach(Node::close);
    redis.close();
  }
}
