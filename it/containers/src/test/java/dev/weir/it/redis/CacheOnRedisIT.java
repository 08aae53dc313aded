package dev.weir.it.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Platform;
import dev.weir.it.harness.Response;
import dev.weir.it.http.CachedPages;
import dev.weir.redis.testing.RedisServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A warm route whose backend is down, through a restart and an outage. */
class CacheOnRedisIT {
  private static final String RULES =
      """
      store: %s
      namespace: shop
      secret: s3cret
      store-timeout: 20s
      rules:
        pages: {match: GET /pages/*, limit: 1000/h, breaker: on, fallback: shared-cache}
      """;
  private static final String PAGE = "/pages/a.page?pad=50000";

  @RegisterExtension
  static final Platform PLATFORM =
      new Platform(Container.JETTY_EE11, Wars::withJars, Wars::withFilter);

  @AutoClose private final RedisServer redis = RedisServer.start();

  private App node(Deployer deployer) {
    return deployer.deploy(
        CachedPages.withPages(deployer.bareWar().endings())
            .contextPath("/shop")
            .yaml(RULES.formatted(redis.url())));
  }

  private static void assertEveryRequestGets(Response live, App app) {
    for (int i = 0; i < 30; i++) { // of which the later ones meet an open breaker
      Response response = app.get(PAGE).header("Pragma", "throw").send();
      assertThat(response.status()).isEqualTo(200);
      assertThat(response.body()).isEqualTo(live.body());
      assertThat(response.header("Content-Type")).isEqualTo(live.header("Content-Type"));
    }
  }

  @Test
  void itAnswersFromRedisAfterARestartAndFromMemoryInAnOutage(Deployer deployer) {
    App first = node(deployer);
    Response live = first.get(PAGE).send();
    first.undeploy();
    assertThat(deployer.server().foreignThreads()).isEmpty();
    assertThat(first.isLoaded()).isFalse();

    App second = node(deployer);
    assertEveryRequestGets(live, second);

    redis.kill();
    assertEveryRequestGets(live, second);
  }

  @Test
  void aWriteOutlastsARestartToo(Deployer deployer) {
    App first = node(deployer);
    first.get(PAGE).send();
    first.undeploy();

    App second = node(deployer);
    assertThat(second.post(PAGE).status()).isEqualTo(204);
    second.undeploy();

    assertThat(node(deployer).get(PAGE).header("Pragma", "status").status()).isEqualTo(502);
  }
}
