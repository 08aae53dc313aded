package dev.weir.memory;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Time;
import dev.weir.testing.Logs;
import dev.weir.testing.Threads;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Memory is bounded, and a mass of new clients frees nobody. */
class FloodTest {
  private static final Limit TEN = Limit.of(10, ofHours(1));

  private final FakeClock clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
  private final Counter api = counter("api", TEN);
  private MemoryStore store;

  static Stream<Limit> limits() {
    return Stream.of(TEN, TEN.fixed(), TEN.burst(10));
  }

  private static Counter counter(String rule, Limit limit) {
    return new Counter(rule, limit, ZoneOffset.UTC);
  }

  private void holdAtMost(int clients) {
    store = new MemoryStore(new MemoryBudget(OptionalLong.of(clients), 0), Time.of(clock));
  }

  private Charge charge(Counter counter, String client, long cost) {
    var charge = new Charge(counter, client, cost);
    store.charge(charge);
    return charge;
  }

  private long admit(Counter counter, String prefix, int clients, long cost) {
    return IntStream.range(0, clients)
        .filter(i -> charge(counter, prefix + i, cost).isTaken())
        .count();
  }

  private long known(Counter counter, String prefix, int clients) {
    return IntStream.range(0, clients)
        .filter(i -> charge(counter, prefix + i, 0).used() > 0)
        .count();
  }

  @ParameterizedTest
  @MethodSource("limits")
  void aFloodForgetsOnlyTheLeastUsed(Limit limit) {
    holdAtMost(1000);
    Counter counter = counter("api", limit);
    admit(counter, "exhausted", 200, 10);
    admit(counter, "busy", 200, 2);
    admit(counter, "busy", 200, 3);
    try (var logs = new Logs()) {
      assertThat(admit(counter, "flood", 50_000, 1)).isEqualTo(50_000);
      assertThat(logs.lines()).singleElement().asString().contains("api", "forgotten", "max-keys");
    }
    assertThat(admit(counter, "exhausted", 200, 1)).isZero();
    assertThat(known(counter, "busy", 200)).isEqualTo(200);
    assertThat(known(counter, "flood", 50_000)).isEqualTo(600);
  }

  @Test
  void theLeastUsedGoesFirstWhateverItsCost() {
    holdAtMost(100);
    admit(api, "large", 99, 4);
    admit(api, "flood", 1000, 1);
    assertThat(known(api, "large", 99)).isEqualTo(99);
  }

  @Test
  void aClientWhoseCostNoLongerFitsIsExhausted() {
    holdAtMost(10);
    admit(api, "large", 5, 6);
    admit(api, "flood", 1000, 5);
    assertThat(admit(api, "large", 5, 6)).isZero();
  }

  @Test
  void newcomersWaitWhileAllAreExhausted() {
    holdAtMost(50);
    admit(api, "exhausted", 50, 10);
    Charge newcomer = charge(api, "new", 1);
    assertThat(newcomer.isUnavailable()).isTrue();
    assertThat(newcomer.retryIn()).isBetween(1L, 60_000_000L);
    assertThat(admit(counter("other", TEN), "new", 50, 1)).isEqualTo(50);
    clock.advance(ofHours(1));
    assertThat(admit(api, "new", 50, 10)).isEqualTo(50);
  }

  @Test
  void newcomersGetInWhileAnyFewCanBeForgotten() {
    holdAtMost(20_000);
    admit(api, "exhausted", 19_990, 10);
    admit(api, "light", 10, 1);
    assertThat(admit(api, "new", 5000, 1)).isEqualTo(5000);
    assertThat(admit(api, "exhausted", 19_990, 1)).isZero();
  }

  @Test
  void aLargeTableForgetsTheLeastUsedOfEachSample() {
    holdAtMost(80_000);
    admit(api, "busy", 40_000, 5);
    admit(api, "flood", 200_000, 1);
    assertThat(known(api, "busy", 40_000)).isEqualTo(40_000);
  }

  @Test
  void aRequestWithoutRoomUnderOneRuleTakesFromNone() {
    holdAtMost(1);
    charge(api, "exhausted", 10);
    Counter other = counter("other", TEN);
    assertThat(store.charge(new Charge(other, "new", 1), new Charge(api, "new", 1))).isFalse();
    assertThat(charge(other, "new", 0).used()).isZero();
  }

  @Test
  void aRefusedNewcomerPushesNobodyOut() {
    holdAtMost(5);
    Counter everyone = counter("everyone", Limit.of(0, ofSeconds(1)));
    admit(api, "known", 5, 1);
    for (int i = 0; i < 100; i++) {
      store.charge(new Charge(api, "new" + i, 1), new Charge(everyone, "*", 1));
    }
    assertThat(known(api, "known", 5)).isEqualTo(5);
  }

  @Test
  void withoutMaxKeysTheBytesAreBoundedAndEachRuleKeepsAShare() {
    store = new MemoryStore(new MemoryBudget(OptionalLong.empty(), 300_000), Time.of(clock));
    Counter other = counter("other", TEN);
    store.prepare(List.of(api, other));
    assertThat(admit(api, "flood", 5000, 10)).isBetween(1000L, 1300L);
    assertThat(admit(other, "late", 5000, 10)).isBetween(500L, 650L);
  }

  @Test
  void windowsThatFillUpCountAgainstTheBytes() {
    store = new MemoryStore(new MemoryBudget(OptionalLong.empty(), 200_000), Time.of(clock));
    Counter wide = counter("wide", Limit.of(1000, ofHours(1)));
    for (int minute = 0; minute < 59; minute++) {
      for (int i = 0; i < 1000; i++) {
        if (minute == 0 || charge(wide, "c" + i, 0).used() > 0) {
          charge(wide, "c" + i, 1);
        }
      }
      clock.advance(ofMinutes(1));
    }
    assertThat(known(wide, "c", 1000)).isBetween(700L, 200_000L / 230);
  }

  @Test
  void newcomersSweepOutWhatHasRunOutUnderAnyRule() {
    store = new MemoryStore(new MemoryBudget(OptionalLong.empty(), 300_000), Time.of(clock));
    Counter other = counter("other", TEN);
    store.prepare(List.of(api, other));
    admit(api, "flood", 5000, 10);
    clock.advance(ofHours(1));
    assertThat(admit(other, "late", 1000, 10)).isEqualTo(1000);
  }

  @Test
  void countsStayExactWhileOtherThreadsEvict() {
    holdAtMost(200);
    Counter thousand = counter("api", Limit.of(1000, ofHours(1)));
    admit(thousand, "steady", 20, 100);
    var admitted = new AtomicInteger();
    Threads.together(
        6,
        thread -> {
          for (int i = 0; i < 20_000; i++) {
            if (thread % 2 == 0) {
              assertThat(charge(thousand, thread + "flood" + i, 1).isTaken()).isTrue();
            } else if (charge(thousand, "steady" + i % 20, 1).isTaken()) {
              admitted.incrementAndGet();
            }
          }
        });
    assertThat(admitted).hasValue(20 * 900);
  }

  @Test
  void aClientIsNeverOverWhileSweepsRaceWithItsCharges() {
    holdAtMost(100_000);
    Counter counter = counter("api", Limit.of(3, ofMinutes(1)));
    for (int round = 0; round < 40; round++) {
      clock.advance(ofMinutes(1));
      var admitted = new AtomicInteger();
      String fresh = "round" + round + "-";
      Threads.together(
          4,
          thread -> {
            for (int i = 0; i < 300; i++) {
              charge(counter, fresh + thread + "-" + i, 1);
              admitted.addAndGet(charge(counter, "regular" + i, 1).isTaken() ? 1 : 0);
            }
          });
      assertThat(admitted).hasValue(3 * 300);
    }
  }
}
