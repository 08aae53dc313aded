package dev.weir.it.redis;

import static dev.weir.testing.Eventually.until;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.Server;
import dev.weir.it.harness.War;
import dev.weir.redis.testing.RedisServer;
import dev.weir.testing.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A Tomcat and a Jetty under load, while their rules change. */
@Tag("matrix")
class ReloadsIT {
  private static final int EDITS = 25;
  private static final int MILLION = 1_000_000;
  private static final String RULES =
      """
      rules:
        probe: {match: /probe, limit: %d/s}
        work:  {match: /work, by: user, limit: %1$d/3000d, concurrency: 4, concurrency-per-client: 99, breaker: on, wait: 1min}
      """;

  @TempDir Path folder;

  @Test
  void aHundredReloadsAndOverridesLoseNoRequestUsageOrSlot() throws IOException {
    edit(0);
    try (var redis = RedisServer.start();
        var tomcat = start(Container.TOMCAT_11);
        var jetty = start(Container.JETTY_EE10)) {
      List<App> apps = List.of(tomcat.deploy(war(redis)), jetty.deploy(war(redis)));
      var isDone = new AtomicBoolean();
      var sent = new AtomicInteger();

      Threads.together(
          7,
          thread -> {
            try {
              while (thread > 0 && !isDone.get()) {
                assertThat(apps.get(thread % 2).get("/work").user("ann").status()).isEqualTo(200);
                sent.incrementAndGet();
              }
              for (int i = 1; thread == 0 && i <= EDITS; i++) {
                change(apps, i);
              }
            } finally {
              isDone.set(true);
            }
          });

      for (App app : apps) {
        app.awaitLoad("");
        assertThat(app.get("/control/used?rule=work&key=ann").send().body()).isEqualTo("" + sent);
        app.undeploy();
        assertThat(app.isLoaded()).isFalse();
      }
    }
  }

  /** One reload and one override on each node. */
  private void change(List<App> apps, int round) {
    edit(round);
    for (App app : apps) {
      String slots = "value=" + (1 + (round + apps.indexOf(app)) % 3);
      assertThat(app.get("/control/override?key=rules.work.concurrency&" + slots).status())
          .isEqualTo(200);
    }
    until(
        "both have reloaded",
        () -> apps.stream().allMatch(app -> app.get("/probe").send().limit() == MILLION + round));
  }

  private void edit(int round) {
    try {
      Path next = Files.writeString(folder.resolve("next"), RULES.formatted(MILLION + round));
      Files.move(next, folder.resolve("weir.yaml"), ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Server start(Container container) throws IOException {
    Path own = Files.createDirectory(folder.resolve(container.name()));
    return new Server(container, own, Path.of("target", "ReloadsIT-" + container + ".log"));
  }

  private War war(RedisServer redis) {
    return Wars.withFilter(Wars.withJars().filter("IdentityFilter"))
        .contextParam("weir.store", redis.url())
        .contextParam("weir.secret", "s3cret")
        .contextParam("weir.namespace", "shop")
        .contextParam("weir.store-timeout", "20s")
        .contextParam("weir.config", folder.resolve("weir.yaml").toString());
  }
}
