package dev.weir.redis;

import static dev.weir.testing.Requests.costing;
import static dev.weir.testing.Requests.passing;
import static dev.weir.testing.Requests.refused;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.redis.testing.RedisServer;
import dev.weir.testing.Requests;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What one node has in memory, after a write on another. */
class CacheWritesTest {
  private final RedisServer redis = RedisServer.start();
  private Site reader;

  @AfterEach
  void stop() {
    try (redis) {
      reader.weir.close();
    }
  }

  private Site node(String step) {
    return new Site(
        new RedisStoreProvider(),
        Weir.builder().store(redis.url()),
        Requests.settings(
            "namespace: shop", "store-timeout: 20s", "match: /a/*", "fallback: " + step));
  }

  /** Closing a node waits for all that it has to send. */
  private void writeElsewhere(String step, long atMillis) {
    Site writer = node(step);
    writer.clock.advance(ofMillis(atMillis));
    writer.serve(costing(0, "POST /a/b"), Page.ok("done"));
    writer.weir.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cache", "shared-cache"})
  void anEntryFromBeforeTheWriteIsNoLongerServed(String step) {
    reader = node(step);
    reader.serve(passing("/a/b"), Page.ok("before"));
    reader.serve(passing("/a/c"), Page.ok("untouched"));
    reader.clock.advance(ofMillis(250));
    assertThat(reader.send(refused("/a/b")).body()).isEqualTo("before");

    writeElsewhere(step, 251);
    reader.clock.advance(ofMillis(250));

    assertThat(reader.status(refused("/a/b"))).isEqualTo(429);
    assertThat(reader.send(refused("/a/c")).body()).isEqualTo("untouched");
    reader.serve(passing("/a/b"), Page.ok("after"));
    reader.clock.advance(ofMillis(250));
    assertThat(reader.send(refused("/a/b")).body()).isEqualTo("after");
  }

  @Test
  void aFloodOfReplaysAsksOnceAndAnOutageStopsNone() {
    reader = node("cache");
    reader.serve(passing("/a/b"), Page.ok("page"));
    reader.clock.advance(ofMillis(250));
    long before = redis.calls("hget");

    for (int i = 0; i < 100; i++) {
      assertThat(reader.send(refused("/a/b")).body()).isEqualTo("page");
    }
    assertThat(redis.calls("hget") - before).isEqualTo(2); // a write, and a withdrawal

    redis.kill();
    reader.clock.advance(ofMillis(250));
    assertThat(reader.send(refused("/a/b")).body()).isEqualTo("page");
  }
}
