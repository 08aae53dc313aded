package dev.weir.it.redis;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.Held;
import dev.weir.it.harness.Server;
import dev.weir.redis.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Leases run on Redis's own clock, so this takes their real ten seconds. */
@Tag("matrix")
class DeadNodeIT {
  private static final String RULES =
      """
      store: %s
      namespace: shop
      secret: s3cret
      store-timeout: 20s
      by: user
      concurrency-per-client: 1
      """;

  @AutoClose private final RedisServer redis = RedisServer.start();

  @Test
  void aDeadNodesLeaseRunsOutWhileAnOlderLiveOneIsKept(@TempDir Path folder) throws IOException {
    try (Server jetty = start(Container.JETTY_EE11, folder)) {
      App live = deploy(jetty);
      Held older = new Held(live, live.get("/ends/plain").user("bob")).started();

      try (Server tomcat = start(Container.TOMCAT_10, folder)) { // Closing kills its JVM.
        App doomed = deploy(tomcat);
        new Held(doomed, doomed.get("/ends/plain").user("ann")).started();
      }

      assertThat(status(live, "ann")).isEqualTo(429);
      until("the dead node's lease has run out", () -> status(live, "ann") == 200);
      assertThat(status(live, "bob")).isEqualTo(429);
      assertThat(older.release().status()).isEqualTo(200);
      until("the live lease is back", () -> status(live, "bob") == 200);
    }
  }

  private static int status(App app, String user) {
    return app.get("/ends/now").user(user).status();
  }

  private static Server start(Container container, Path folder) throws IOException {
    Path own = Files.createDirectory(folder.resolve(container.name()));
    return new Server(container, own, Path.of("target", "DeadNodeIT-" + container + ".log"));
  }

  private App deploy(Server server) {
    return server.deploy(Wars.withJars().endings().yaml(RULES.formatted(redis.url())));
  }
}
