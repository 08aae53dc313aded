package dev.weir.redis;

import static dev.weir.redis.Nodes.admitted;
import static dev.weir.redis.Nodes.used;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.Limiter;
import dev.weir.redis.testing.RedisServer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

/** Something else has written to Weir's keys. */
class DamageTest {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  private static final double[] ABSURD = {
    Double.NaN,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    -1,
    0,
    0.5,
    1e-300,
    1e300,
    -1e300,
    0x1p53,
    0x1p63,
    4e15,
    2e15
  };

  @AutoClose private final Nodes nodes = new Nodes();
  @AutoClose private final Jedis jedis = REDIS.connect();

  @AfterEach
  void noCallFailed() {
    assertThat(nodes.log()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"5/h, 1h", "5/month, 1month", "5/h burst 5, 1h-burst"})
  void aForeignValueCountsAsNoneAndIsReplaced(String limit, String shape) {
    Limiter api = nodes.start(REDIS.url(), limit);
    List<Consumer<String>> writers =
        List.of(
            key -> jedis.set(key, ""),
            key -> jedis.set(key, "17"),
            key -> jedis.set(key, "L".repeat(1_000_000)),
            key -> jedis.hset(key, Map.of("a", "b")),
            key -> jedis.rpush(key, "a"),
            key -> jedis.zadd(key, 1, "a"));

    for (int i = 0; i < writers.size(); i++) {
      String key = nodes.key("client" + i, shape);
      writers.get(i).accept(key);

      assertThat(admitted(api, "client" + i, 9)).isEqualTo(5);
      assertThat(jedis.pttl(key)).isPositive();
    }
  }

  @ParameterizedTest
  @CsvSource({"5/h, 1h", "5/h fixed, 1h-fixed", "5/h burst 5, 1h-burst"})
  void aDamagedValueHarmsNoOtherCallAndHoldsItsClientForOnePeriodAtMost(
      String limit, String shape) {
    Limiter api = nodes.start(REDIS.url(), limit + ", 1000000/12month");
    var random = new Random(shape.hashCode());
    admitted(api, "model", 3);
    byte[] sound = jedis.get(nodes.key("model", shape).getBytes(UTF_8));

    for (int round = 0; round < 12; round++) {
      String name = "round" + round + "-";
      for (int caller = 1; caller < 100; caller++) {
        if (caller % 5 != 0) {
          jedis.set(nodes.key(name + caller, shape).getBytes(UTF_8), damage(sound, random));
        }
      }

      List<Decision> decisions =
          Crowd.inOneCall(REDIS, 100, caller -> api.tryAcquire(name + caller));

      for (int caller = 0; caller < 100; caller++) {
        Decision decision = decisions.get(caller);
        if (caller % 5 == 0) {
          assertThat(decision.remaining()).isEqualTo(4);
        } else if (decision.allowed()) {
          assertThat(jedis.pttl(nodes.key(name + caller, shape)))
              .isNotEqualTo(-1)
              .isLessThan(3_601_000);
        } else {
          assertThat(decision.retryAfter()).isBetween(ofMinutes(0), ofMinutes(60));
        }
      }
    }
  }

  /** Such a value could be ours, so it is believed; but Redis takes no expiry that far off. */
  @Test
  void aQueueOfAgesFailsNoCall() {
    Limiter api = nodes.start(REDIS.url(), "1/30d burst 5");
    ByteBuffer bucket = ByteBuffer.allocate(41).put((byte) 'B');
    bucket.putDouble(4e15 + 5).putDouble(0).putDouble(8e15).putDouble(0).putDouble(4e15);
    jedis.set(nodes.key("ann", "30d-burst").getBytes(UTF_8), bucket.array());

    assertThat(api.tryAcquire("ann").allowed()).isFalse();
    assertThat(used(api, "bob")).isZero();
  }

  private static byte[] damage(byte[] sound, Random random) {
    byte[] value = sound.clone();
    switch (random.nextInt(8)) {
      case 0 -> value = Arrays.copyOf(sound, random.nextInt(sound.length + 40));
      case 1 -> {
        random.nextBytes(value);
        value[0] = sound[0];
      }
      case 2 -> value[random.nextInt(value.length)] ^= (byte) (1 << random.nextInt(8));
      default -> {
        for (int at = 1; at < value.length; at += 8) {
          if (random.nextInt(3) == 0) {
            ByteBuffer.wrap(value).putDouble(at, ABSURD[random.nextInt(ABSURD.length)]);
          }
        }
      }
    }
    return value;
  }
}
