package dev.weir.it.redis;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.Gaps;
import dev.weir.it.http.HttpSuite;
import dev.weir.redis.testing.RedisServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The HTTP suite on Redis, with its ten redeployments. */
abstract class OnRedis {
  @RegisterExtension
  static final Gaps STORE_IS_GIVEN =
      Gaps.NONE.and(
          "the parameter wins over a wrong store in the file", "theMessageGivesAwayNoSecret");

  static RedisServer redis;

  @BeforeAll
  static void startRedis() {
    redis = RedisServer.start();
  }

  /** The container is still running here. */
  @AfterAll
  static void redisDidTheCountingAndNoConnectionIsLeft() {
    try (RedisServer used = redis) {
      assertThat(used.calls("set")).isGreaterThan(300);
      until("no connection is left", () -> used.clients() == 0);
    }
  }

  @Nested
  class Http extends HttpSuite {}
}
