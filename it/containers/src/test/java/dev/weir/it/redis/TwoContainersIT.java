package dev.weir.it.redis;

import static dev.weir.testing.Eventually.until;
import static java.util.Collections.frequency;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.HastyClient;
import dev.weir.it.harness.Held;
import dev.weir.it.harness.Server;
import dev.weir.it.harness.War;
import dev.weir.redis.testing.RedisServer;
import dev.weir.testing.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A Tomcat and a Jetty, each in its own JVM, on one Redis. */
class TwoContainersIT {
  private static final String RULES =
      """
      store: %s
      namespace: shop
      secret: s3cret
      store-timeout: 20s
      rules:
        window: {match: /window, limit: 300/h}
        bucket: {match: /bucket, limit: 1/h burst 300}
        few:    {match: /few,    limit: 3/h, by: user}
        single: {match: /ends/*, concurrency-per-client: 1}
      """;

  @AutoClose private static Server tomcat;
  @AutoClose private static Server jetty;

  @AutoClose private final RedisServer redis = RedisServer.start();
  private List<App> apps = List.of();

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    tomcat = start(Container.TOMCAT_10, folder);
    jetty = start(Container.JETTY_EE11, folder);
  }

  private static Server start(Container container, Path folder) throws IOException {
    Path own = Files.createDirectory(folder.resolve(container.name()));
    return new Server(container, own, Path.of("target", "TwoContainersIT-" + container + ".log"));
  }

  private void deploy() {
    apps = List.of(tomcat.deploy(war()), jetty.deploy(war()));
    assertThat(apps).allMatch(App::started);
  }

  private War war() {
    return Wars.withFilter(Wars.withJars().filter("IdentityFilter"))
        .servlet("EndingServlet", "/ends/*")
        .yaml(RULES.formatted(redis.url()));
  }

  @AfterEach
  void undeployingLeavesNothing() {
    apps.forEach(App::undeploy);

    assertThat(tomcat.foreignThreads()).isEmpty();
    assertThat(jetty.foreignThreads()).isEmpty();
    assertThat(apps).noneMatch(App::isLoaded);
  }

  @Test
  void theyAdmitExactlyTheLimitBetweenThemAndLogNothing() {
    deploy();

    for (String path : List.of("/window", "/bucket")) {
      assertThat(apps).allMatch(app -> app.get(path).status() == 200);
      List<Integer> statuses = new CopyOnWriteArrayList<>();
      Threads.together(32, thread -> statuses.addAll(apps.get(thread % 2).get(path).statuses(25)));

      assertThat(frequency(statuses, 200)).isEqualTo(298);
      assertThat(frequency(statuses, 429)).isEqualTo(502);
    }
    assertThat(apps)
        .allSatisfy(app -> assertThat(app.log()).doesNotContain("Weir's store", "SLF4J"));
  }

  @Test
  void aClientsNextRequestIsAdmittedByTheOtherNodeAndAParallelOneIsNot() throws IOException {
    deploy();
    assertThat(apps).allMatch(app -> app.get("/ends/now").status() == 200);

    for (String way : HastyClient.LINGERING) {
      for (App app : apps) {
        assertThat(HastyClient.status(app.get("/ends/linger/" + way))).as(way).isLessThan(400);
      }
    }

    Held held = new Held(apps.get(0), apps.get(0).get("/ends/plain")).started();
    assertThat(apps.get(1).get("/ends/now").status()).isEqualTo(429);
    held.drain();
  }

  @Test
  void theyStartWhileRedisIsDownAndShareOnceItIsUp() {
    redis.kill();
    deploy();
    assertThat(apps).allMatch(app -> app.get("/few").user("ann").exhaust() == 3);

    redis.restart();
    until(
        "both have noticed",
        () -> apps.stream().allMatch(app -> app.log().contains("is back after")));

    assertThat(apps.get(0).get("/few").user("bob").statuses(2)).containsExactly(200, 200);
    assertThat(apps.get(1).get("/few").user("bob").statuses(2)).containsExactly(200, 429);
    assertThat(apps).allSatisfy(app -> assertThat(app.log()).containsOnlyOnce("store is down"));
  }

  @Test
  void theyUndeployWhileRedisIsDown() {
    deploy();
    redis.kill();

    assertThat(apps).allMatch(app -> app.get("/few").user("ann").exhaust() == 3);
  }
}
