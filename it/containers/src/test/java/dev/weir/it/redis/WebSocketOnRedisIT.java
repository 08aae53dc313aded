package dev.weir.it.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.Server;
import dev.weir.it.harness.Talk;
import dev.weir.redis.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's rule on a Tomcat and a Jetty that share one Redis. */
class WebSocketOnRedisIT {
  @TempDir Path folder;

  @Test
  void connectionsMessagesAndBansAreShared() throws IOException {
    try (RedisServer redis = RedisServer.start();
        Server tomcatServer = start(Container.TOMCAT_11);
        Server jettyServer = start(Container.JETTY_EE10)) {
      App tomcat = deploy(tomcatServer, redis);
      App jetty = deploy(jettyServer, redis);
      Talk here = new Talk(tomcat, "/chat/a", "ann");
      Talk there = new Talk(jetty, "/chat/a", "ann");
      for (int i = 0; i < 10; i++) {
        assertThat(here.say("hi").hear()).isEqualTo("a: hi");
        assertThat(there.say("hi").hear()).isEqualTo("a: hi");
      }
      assertThat(here.say("hi").hear()).contains("too-many-messages");
      for (int refused = 2; refused <= 10; refused++) {
        there.say("hi");
      }
      String heard = there.hear();
      while (heard.contains("too-many-messages")) {
        heard = there.hear();
      }
      assertThat(heard).isEqualTo("closed 1008");
      assertThat(here.say("hi").hear()).isEqualTo("closed 1008");
      assertThat(new Talk(tomcat, "/chat/a", "ann").status()).isEqualTo(429);

      for (int i = 0; i < 3; i++) {
        assertThat(new Talk(tomcat, "/chat/a", "bob").say("hi").hear()).isEqualTo("a: hi");
      }
      assertThat(new Talk(jetty, "/chat/a", "bob").status()).isEqualTo(429);
      tomcat.undeploy();
      assertThat(new Talk(jetty, "/chat/a", "bob").status()).isEqualTo(101);
    }
  }

  private Server start(Container container) throws IOException {
    Path own = Files.createDirectory(folder.resolve(container.name()));
    return new Server(
        container, own, Path.of("target", "WebSocketOnRedisIT-" + container + ".log"));
  }

  /** Redis has its own clock, so the window is one that a busy machine does not outlast. */
  private static App deploy(Server server, RedisServer redis) {
    return server.deploy(
        Wars.withFilter(Wars.withJars().filter("IdentityFilter"))
            .contextPath("/ws")
            .contextParam("weir.store", redis.url())
            .contextParam("weir.secret", "s3cret")
            .contextParam("weir.namespace", "chat")
            .contextParam("weir.store-timeout", "20s")
            .yaml(Talk.documentedRules().replace("20/10s", "20/h")));
  }
}
