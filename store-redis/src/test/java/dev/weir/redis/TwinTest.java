package dev.weir.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.memory.MemoryStoreProvider;
import dev.weir.redis.testing.RedisServer;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.store.StoreSettings;
import dev.weir.store.Time;
import dev.weir.testing.Dice;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Java and Lua give the same answers to the same history. */
class TwinTest {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  private static final List<Duration> PERIODS =
      Stream.of("PT0.007S", "PT1S", "PT1M", "PT1H", "PT6H", "P1D", "P30D")
          .map(Duration::parse)
          .toList();

  @SuppressWarnings("ArrayRecordComponent")
  private record Pair(Charge[] memory, Charge[] redis) {}

  static IntStream seeds() {
    return IntStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agreeFieldByField(int seed) {
    var dice = new Dice(seed);
    var clock = new FakeClock(Instant.parse("2030-03-29T22:00:00Z"));
    Time time = Time.of(clock);
    Duration period = PERIODS.get(seed % PERIODS.size());
    // Each shape comes with two counts, as on nodes in a rolling deployment.
    List<List<Counter>> shapes = new ArrayList<>();
    for (Limit.Algorithm algorithm : Limit.Algorithm.values()) {
      shapes.add(
          List.of(counter(dice.limit(algorithm, period)), counter(dice.limit(algorithm, period))));
    }
    shapes.add(List.of(counter(Limit.perMonths(50, 1)), counter(Limit.perMonths(500, 1))));
    Limit pace = shapes.get(0).get(0).limit();

    try (Store memory =
            new MemoryStoreProvider()
                .open(new StoreSettings("", "", Duration.ZERO, OptionalLong.empty(), time));
        Store redis = FakeTime.open(REDIS.url(), time)) {
      // Keys do not run out in this Redis. With no newcomers later, the memory store keeps its own.
      for (List<Counter> shape : shapes) {
        for (String client : List.of("client0", "client1")) {
          memory.charge(new Charge(shape.get(0), client, 1));
          redis.charge(new Charge(shape.get(0), client, 1));
        }
      }
      List<Pair> loans = new ArrayList<>();
      for (int step = 0; step < 400; step++) {
        clock.advance(Duration.of(dice.pause(pace), ChronoUnit.MICROS));
        Pair pair;
        if (!loans.isEmpty() && dice.below(5) == 0) {
          pair = loans.remove(Math.max(0, loans.size() - 1 - dice.below(4)));
          memory.refund(pair.memory);
          redis.refund(pair.redis);
        } else {
          Charge[] charges = charges(dice, shapes);
          pair = new Pair(charges, Stream.of(charges).map(Charge::copy).toArray(Charge[]::new));
          boolean taken = memory.charge(pair.memory);
          assertThat(redis.charge(pair.redis)).as("step %d", step).isEqualTo(taken);
          if (taken) {
            loans.add(pair);
          }
        }
        assertThat(fields(pair.redis)).as("step %d", step).isEqualTo(fields(pair.memory));
      }
    }
  }

  private static Counter counter(Limit limit) {
    return new Counter("rule", limit, ZoneId.of("Europe/Berlin"));
  }

  private static Charge[] charges(Dice dice, List<List<Counter>> shapes) {
    int first = dice.below(shapes.size());
    var charges = new Charge[1 + dice.below(3) / 2 * dice.below(3)];
    for (int i = 0; i < charges.length; i++) {
      Counter counter = shapes.get((first + i) % shapes.size()).get(dice.below(8) / 7);
      long wait =
          dice.below(4) == 0 && counter.limit().isBucket() ? dice.pause(counter.limit()) * 20 : 0;
      charges[i] =
          new Charge(
              counter,
              "client" + dice.below(2),
              dice.below(20) == 0 ? 0 : dice.cost(counter.limit()),
              wait);
    }
    return charges;
  }

  private static List<String> fields(Charge[] charges) {
    return Stream.of(charges)
        .map(
            c ->
                List.of(
                        c.counter().limit(),
                        c.cost(),
                        c.isTaken(),
                        c.fits(),
                        c.used(),
                        c.remaining(),
                        c.retryIn(),
                        c.moreIn(),
                        c.turnIn(),
                        c.resetAt())
                    .toString())
        .toList();
  }
}
