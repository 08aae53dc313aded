package dev.weir.redis;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.redis.testing.RedisServer;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A bucket whose key expired before its last turn would give the same turns again. */
class ReservedTurnsTest {
  @AutoClose private final RedisServer redis = RedisServer.start();

  @Test
  void theKeyLivesUntilTheLastTurnHasDrained() {
    var hourly = new Counter("api", Limit.of(1, ofHours(1)).burst(1), ZoneOffset.UTC);
    try (var nodes = new Nodes()) {
      Store store = nodes.store(redis.url());
      for (int turn = 0; turn < 10; turn++) {
        assertThat(store.charge(new Charge(hourly, "ann", 1, TimeUnit.DAYS.toMicros(1)))).isTrue();
      }
    }

    long life = redis.ask(jedis -> jedis.pttl(jedis.keys("*{ann}*").iterator().next()));
    assertThat(ofMillis(life)).isGreaterThan(ofHours(10).minusMinutes(5));
  }
}
