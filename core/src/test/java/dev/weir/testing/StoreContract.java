package dev.weir.testing;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.rule.Limit;
import dev.weir.rule.Limit.Algorithm;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What every store must do. A store's test extends this, and opens the store. */
public abstract class StoreContract {
  private static final Instant START = Instant.parse("2030-01-07T12:00:00Z");
  private static final int SEEDS = 25;
  private static final int STEPS = 120;

  private final FakeClock clock = new FakeClock(START);
  private Store store;

  /** Opens an empty store that goes by this clock. */
  protected abstract Store open(InstantSource clock) throws Exception;

  @BeforeEach
  void openStore() throws Exception {
    store = open(clock);
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  static Stream<Limit> fiveAMinute() {
    Limit limit = Limit.of(5, ofMinutes(1));
    return Stream.of(limit, limit.fixed(), limit.burst(5));
  }

  @Test
  void tokenBucketGivesTheKnownAnswers() {
    Counter bucket = counter(Limit.of(1, ofSeconds(1)).burst(5));
    // at, cost, admitted, remaining, whole again in, retry in
    long[][] timeline = {
      {0, 6, 0, 5, 0, -1},
      {0, 1, 1, 4, 1000, 0},
      {0, 1, 1, 3, 2000, 0},
      {0, 1, 1, 2, 3000, 0},
      {0, 1, 1, 1, 4000, 0},
      {0, 1, 1, 0, 5000, 0},
      {0, 1, 0, 0, 5000, 1000},
      {3000, 1, 1, 2, 3000, 0},
      {3100, 1, 1, 1, 3900, 0},
      {4000, 1, 1, 1, 4000, 0},
      {8000, 1, 1, 4, 1000, 0},
      {9500, 1, 1, 4, 1000, 0},
      {9500, 2, 1, 2, 3000, 0},
      {9500, 5, 0, 2, 3000, 3000},
    };
    for (long[] row : timeline) {
      clock.set(START.plusMillis(row[0]));
      Charge charge = charge(bucket, row[1]);
      long retry = charge.retryIn() == Charge.NEVER ? -1 : charge.retryIn() / 1000;
      assertThat(
              new long[] {
                row[0],
                row[1],
                charge.isTaken() ? 1 : 0,
                charge.remaining(),
                charge.resetIn() / 1000,
                retry
              })
          .isEqualTo(row);
    }
  }

  @Test
  void tokenBucketRefillsToItsBurstAndNoFurther() {
    Counter bucket = counter(Limit.of(2, ofSeconds(1)).burst(2));
    assertThat(admittedAt(bucket, 0, 1, 2, 1002, 1003, 1004)).containsExactly(0, 1, 1002, 1003);
  }

  @Test
  void leakyBucketSpacesItsPermits() {
    Counter paced = counter(Limit.of(5, ofSeconds(1)).paced());
    assertThat(admittedAt(paced, 0, 0, 0, 199, 200, 200, 399, 400, 5000, 5000))
        .containsExactly(0, 200, 400, 5000);
  }

  @Test
  void aBucketReservesTurnsInOrderUpToTheLongestWait() {
    Counter paced = counter(Limit.of(5, ofSeconds(1)).paced());
    List<Long> turns = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      var charge = new Charge(paced, "x", 1, 400_000);
      turns.add(store.charge(charge) ? charge.turnIn() : -1);
    }
    assertThat(turns).containsExactly(0L, 200_000L, 400_000L, -1L, -1L);
    assertThat(charge(paced, 1).retryIn()).isEqualTo(600_000);
    assertThat(admittedAt(paced, 200, 599, 600)).containsExactly(600);
  }

  @Test
  void aRefundNeverGivesOneTurnTwice() {
    Counter paced = counter(Limit.of(5, ofSeconds(1)).paced());
    List<Charge> turns =
        Stream.generate(() -> new Charge(paced, "x", 1, 9_000_000)).limit(5).toList();
    turns.subList(0, 4).forEach(store::charge);
    store.refund(turns.get(1));
    store.refund(turns.get(3));
    store.charge(turns.get(4));
    assertThat(turns.get(4).turnIn())
        .as("the last turn is free again, the middle one is not")
        .isEqualTo(600_000);
  }

  @Test
  void noTwoSecondsHoldMoreThanTwentyUnderAHammer() {
    Counter window = counter(Limit.of(20, ofSeconds(2)));
    // One early request and then a hammer is what gets twice the limit through a fixed window.
    int[] times =
        Stream.concat(Stream.of(0), Stream.iterate(1900, t -> t < 8000, t -> t + 5))
            .mapToInt(t -> t)
            .toArray();
    List<Integer> admitted = admittedAt(window, times);
    assertThat(admitted).hasSize(80);
    for (int i = 20; i < admitted.size(); i++) {
      assertThat(admitted.get(i) - admitted.get(i - 20)).isEqualTo(2000);
    }
  }

  @Test
  void ratesThatDoNotDivideAreExact() {
    assertThat(admitted(counter(Limit.of(120, ofSeconds(4))), 130)).isEqualTo(120);
    Counter thirds = counter(Limit.of(3, ofSeconds(1)).burst(1));
    assertThat(admitted(thirds, 2)).isEqualTo(1);
    assertThat(charge(thirds, 1).retryIn()).isEqualTo(333_334);
  }

  @Test
  void aLongIdleDoesNotOverflow() {
    Counter bucket = counter(Limit.of(1_000_000, ofSeconds(1)).burst(1_000_000));
    for (Duration idle : List.of(ofHours(12), ofDays(3000))) {
      assertThat(charge(bucket, 1_000_000).isTaken()).isTrue();
      assertThat(charge(bucket, 1).isTaken()).isFalse();
      clock.advance(idle);
      assertThat(charge(bucket, 0).remaining()).isEqualTo(1_000_000);
    }
  }

  @Test
  void aMonthEndsAtLocalMidnight() {
    var month = new Counter("quota", Limit.perMonths(2, 1), ZoneId.of("Europe/Berlin"));
    clock.set(Instant.parse("2030-03-15T00:00:00Z"));
    assertThat(admitted(month, 3)).isEqualTo(2);
    clock.set(Instant.parse("2030-03-31T21:59:59Z"));
    assertThat(charge(month, 1).retryIn()).isEqualTo(1_000_000);
    clock.advance(ofSeconds(1));
    assertThat(admitted(month, 3)).isEqualTo(2);
    assertThat(charge(month, 1).resetAt()).isEqualTo(micros(Instant.parse("2030-04-30T22:00:00Z")));
  }

  @Test
  void zeroBlocksForGood() {
    Charge charge = charge(counter(Limit.of(0, ofSeconds(1))), 1);
    assertThat(charge.isTaken()).isFalse();
    assertThat(charge.retryIn()).isEqualTo(Charge.NEVER);
  }

  @ParameterizedTest
  @MethodSource("fiveAMinute")
  void aCostAboveTheLimitNeverFitsAndTakesNothing(Limit limit) {
    assertThat(charge(counter(limit), Long.MAX_VALUE).retryIn()).isEqualTo(Charge.NEVER);
    assertThat(charge(counter(limit), 0).remaining()).isEqualTo(5);
    assertThat(admitted(counter(limit), 6)).isEqualTo(5);
  }

  @Test
  void rulesClientsAlgorithmsAndPeriodsAreCountedApart() {
    Limit limit = Limit.of(1, ofMinutes(1));
    for (Limit other :
        List.of(limit, limit.fixed(), limit.burst(1), limit.paced(), Limit.of(1, ofHours(1)))) {
      for (String rule : List.of("a", "b", "{a}:b")) {
        for (String client : List.of("x", "y")) {
          var counter = new Counter(rule, other, ZoneOffset.UTC);
          assertThat(store.charge(new Charge(counter, client, 1))).isTrue();
          assertThat(store.charge(new Charge(counter, client, 1))).isFalse();
        }
      }
    }
  }

  @Test
  void aRefusalTakesFromNoLimit() {
    Counter day = counter(Limit.of(1000, ofDays(1)));
    Counter second = counter(Limit.of(10, ofSeconds(1)));
    var everyone = new Counter("all", Limit.of(50, ofSeconds(1)).burst(50), ZoneOffset.UTC);
    Charge[] last = null;
    for (int i = 0; i < 1000; i++) {
      last =
          new Charge[] {
            new Charge(day, "x", 1), new Charge(everyone, "all", 1), new Charge(second, "x", 1)
          };
      assertThat(store.charge(last)).isEqualTo(i < 10);
    }
    assertThat(last).extracting(Charge::remaining).containsExactly(990L, 40L, 0L);
    assertThat(last).extracting(Charge::fits).containsExactly(true, true, false);
    assertThat(last).noneMatch(Charge::isTaken);
  }

  @Test
  void threadsGetExactlyTheLimitBetweenThem() {
    Counter each = counter(Limit.of(150, ofHours(1)));
    var everyone = new Counter("all", Limit.of(1, ofHours(1)).burst(500), ZoneOffset.UTC);
    var alone = new Counter("alone", Limit.of(700, ofHours(1)), ZoneOffset.UTC);
    var together = new AtomicInteger();
    var single = new AtomicInteger();
    Threads.together(
        8,
        thread -> {
          for (int i = 0; i < 200; i++) {
            Charge own = new Charge(each, "client" + i % 4, 1);
            Charge shared = new Charge(everyone, "all", 1);
            boolean taken = thread % 2 == 0 ? store.charge(own, shared) : store.charge(shared, own);
            together.addAndGet(taken ? 1 : 0);
            single.addAndGet(charge(alone, 1).isTaken() ? 1 : 0);
          }
        });
    assertThat(together).hasValue(500);
    assertThat(single).hasValue(700);
    long used = 0;
    for (int i = 0; i < 4; i++) {
      var usage = new Charge(each, "client" + i, 0);
      store.charge(usage);
      used += usage.used();
    }
    assertThat(used).isEqualTo(500);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING", "BURST"})
  void threadsOnOneKeyEachGetTheirOwnReceipt(Algorithm algorithm) {
    Limit limit = Limit.of(1001, ofHours(1));
    Counter counter = counter(algorithm == Algorithm.BURST ? limit.burst(1001) : limit);
    List<Charge> all = Stream.generate(() -> new Charge(counter, "x", 2)).limit(640).toList();
    Threads.together(
        32, thread -> all.subList(20 * thread, 20 * thread + 20).forEach(store::charge));
    List<Charge> receipts = all.stream().filter(Charge::isTaken).toList();
    assertThat(receipts.stream().map(Charge::remaining).sorted())
        .isEqualTo(Stream.iterate(1L, left -> left + 2).limit(500).toList());
    assertThat(all)
        .filteredOn(charge -> !charge.isTaken())
        .allMatch(charge -> charge.remaining() == 1);
    receipts.subList(0, 100).forEach(store::refund);
    assertThat(charge(counter, 0).remaining()).isEqualTo(201);
  }

  @Test
  void aLoweredWindowKeepsItsUsageAndTellsTheTrueWait() {
    for (int i = 0; i < 50; i++) {
      charge(counter(Limit.of(60, ofMinutes(1))), 1);
      clock.advance(ofSeconds(1));
    }
    Charge refused = charge(counter(Limit.of(10, ofMinutes(1))), 1);
    assertThat(refused.remaining()).isZero();
    assertThat(refused.retryIn()).isEqualTo(50_000_000);
    assertThat(charge(counter(Limit.of(100, ofMinutes(1))), 1).remaining()).isEqualTo(49);
  }

  @Test
  void aLoweredBucketLeavesNoDebt() {
    charge(counter(Limit.of(1000, ofHours(1)).burst(1000)), 1000);
    Counter lowered = counter(Limit.of(10, ofHours(1)).burst(10));
    assertThat(charge(lowered, 1).retryIn()).isEqualTo(360_000_000);
    clock.advance(ofMinutes(6));
    assertThat(admitted(lowered, 2)).isEqualTo(1);
  }

  @ParameterizedTest
  @MethodSource("fiveAMinute")
  void aClockSetBackGivesNoPermitsAndFreezesNothing(Limit limit) {
    Counter counter = counter(limit);
    assertThat(admitted(counter, 5)).isEqualTo(5);
    clock.advance(ofHours(-1));
    Charge refused = charge(counter, 1);
    assertThat(refused.isTaken()).isFalse();
    assertThat(refused.retryIn()).isBetween(1L, 60_000_000L);
    advance(refused.retryIn());
    assertThat(charge(counter, 1).isTaken()).isTrue();
  }

  @Test
  void aClockSetBackOverMidnightDoesNotGiveTheDayTwice() {
    Counter day = counter(Limit.of(5, ofDays(1)).fixed());
    clock.set(Instant.parse("2030-01-08T00:30:00Z"));
    assertThat(admitted(day, 3)).isEqualTo(3);
    clock.advance(ofHours(-1));
    assertThat(admitted(day, 5)).isEqualTo(2);
    clock.advance(ofHours(2));
    assertThat(charge(day, 1).retryIn()).isEqualTo(ofMinutes(22 * 60 + 30).toNanos() / 1000);
    clock.advance(ofDays(-300));
    assertThat(charge(day, 1).retryIn()).isEqualTo(ofMinutes(22 * 60 + 30).toNanos() / 1000);
  }

  @ParameterizedTest
  @MethodSource("fiveAMinute")
  void aRefundGivesBackOnce(Limit limit) {
    Counter counter = counter(limit);
    charge(counter, 2);
    Charge receipt = charge(counter, 2);
    charge(counter, 1);
    store.refund(receipt);
    assertThat(receipt.isTaken()).isFalse();
    assertThat(receipt.remaining()).isEqualTo(2);
    store.refund(receipt);
    assertThat(admitted(counter, 5)).isEqualTo(2);
  }

  @ParameterizedTest
  @MethodSource("fiveAMinute")
  void aLateRefundMintsNothing(Limit limit) {
    Counter counter = counter(limit);
    Charge receipt = charge(counter, 5);
    clock.advance(ofMinutes(1));
    assertThat(admitted(counter, 5)).isEqualTo(5);
    store.refund(receipt);
    assertThat(admitted(counter, 5)).isZero();
  }

  @Test
  void refundsOfDrainedPermitsAllowNoBurstAboveTheLimit() {
    Counter bucket = counter(Limit.of(10, ofSeconds(1)).burst(20));
    List<Charge> receipts = new ArrayList<>();
    while (receipts.size() < 64) {
      receipts.add(charge(bucket, 1));
      clock.advance(ofMillis(100));
    }
    clock.advance(ofSeconds(2));
    int burst = admitted(bucket, 30);
    for (Charge receipt : receipts) {
      store.refund(receipt);
      burst += admitted(bucket, 2);
    }
    assertThat(burst).isEqualTo(20);
  }

  @Test
  void overlappingLoansDoNotFillABucket() {
    Counter bucket = counter(Limit.of(10, ofSeconds(1)).burst(20));
    List<Charge> lent = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      lent.add(charge(bucket, 1));
      clock.advance(ofMillis(10));
      if (lent.size() == 4) {
        store.refund(lent.remove(0));
      }
    }
    assertThat(charge(bucket, 0).used()).isLessThanOrEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource
  void agreesWithANaiveModel(Algorithm algorithm) {
    for (int seed = 0; seed < SEEDS; seed++) {
      var dice = new Dice(seed);
      Limit limit = dice.limit(algorithm);
      var counter = new Counter("seed" + seed, limit, ZoneOffset.UTC);
      var model = new Model(limit);
      long late = limit.count() <= 60 ? 0 : limit.periodMicros() / 60;
      for (int step = 0; step < STEPS; step++) {
        advance(dice.pause(limit));
        Charge charge = charge(counter, dice.cost(limit));
        if (charge.isTaken()) {
          model.admit(now(), charge.cost());
        } else {
          assertThat(charge.used() + charge.cost()).isGreaterThan(limit.capacity());
        }
        assertThat(charge.used())
            .as("%s, seed %d, step %d", limit, seed, step)
            .isBetween(model.used(now(), 0), model.used(now(), late))
            .isLessThanOrEqualTo(limit.capacity());
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void theAdvertisedWaitsAreTrueToTheMicrosecond(Algorithm algorithm) {
    int waits = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      var dice = new Dice(seed);
      Limit limit = dice.limit(algorithm);
      var counter = new Counter("seed" + seed, limit, ZoneOffset.UTC);
      for (int step = 0; step < STEPS; step++) {
        advance(dice.pause(limit) / 8);
        Charge charge = charge(counter, dice.cost(limit));
        String where = limit + ", seed " + seed + ", step " + step;
        if (!charge.isTaken() && charge.retryIn() != Charge.NEVER) {
          waits++;
          advance(charge.retryIn() - 1);
          assertThat(charge(counter, charge.cost()).isTaken()).as(where).isFalse();
          advance(1);
          assertThat(charge(counter, charge.cost()).isTaken()).as(where).isTrue();
        } else if (charge.isTaken() && dice.below(30) == 0) {
          assertThat(charge.resetAt()).as(where).isEqualTo(now() + charge.resetIn());
          advance(charge.resetIn() - 1);
          assertThat(charge(counter, 0).used()).as(where).isPositive();
          advance(1);
          assertThat(charge(counter, 0).used()).as(where).isZero();
        }
      }
      clock.set(START);
    }
    assertThat(waits).isGreaterThan(50);
  }

  @ParameterizedTest
  @EnumSource
  void refundsNeverLeaveLessThanIfTheChargeHadNotBeen(Algorithm algorithm) {
    for (int seed = 0; seed < SEEDS; seed++) {
      var dice = new Dice(seed);
      Limit limit = dice.limit(algorithm);
      var counter = new Counter("seed" + seed, limit, ZoneOffset.UTC);
      var model = new Model(limit);
      List<Map.Entry<Charge, Model.Admitted>> loans = new ArrayList<>();
      for (int step = 0; step < STEPS; step++) {
        advance(dice.pause(limit));
        Charge charge;
        if (!loans.isEmpty() && dice.below(3) == 0) {
          var loan = loans.remove(Math.max(0, loans.size() - 1 - dice.below(6)));
          charge = loan.getKey();
          store.refund(charge);
          model.withdraw(loan.getValue());
        } else {
          charge = charge(counter, dice.cost(limit));
          if (charge.isTaken()) {
            loans.add(Map.entry(charge, model.admit(now(), charge.cost())));
          }
        }
        long most =
            limit.isBucket() ? limit.capacity() : model.used(now(), limit.periodMicros() / 60);
        assertThat(charge.used())
            .as("%s, seed %d, step %d", limit, seed, step)
            .isBetween(model.used(now(), 0), most);
      }
    }
  }

  private static Counter counter(Limit limit) {
    return new Counter("rule", limit, ZoneOffset.UTC);
  }

  private Charge charge(Counter counter, long cost) {
    var charge = new Charge(counter, "x", cost);
    boolean taken = store.charge(charge);
    assertThat(charge.isTaken()).isEqualTo(taken && cost > 0);
    return charge;
  }

  private int admitted(Counter counter, int attempts) {
    int admitted = 0;
    for (int i = 0; i < attempts; i++) {
      admitted += charge(counter, 1).isTaken() ? 1 : 0;
    }
    return admitted;
  }

  private List<Integer> admittedAt(Counter counter, int... millis) {
    List<Integer> admitted = new ArrayList<>();
    for (int at : millis) {
      clock.set(START.plusMillis(at));
      if (charge(counter, 1).isTaken()) {
        admitted.add(at);
      }
    }
    return admitted;
  }

  private void advance(long micros) {
    clock.advance(Duration.of(micros, ChronoUnit.MICROS));
  }

  private long now() {
    return micros(clock.instant());
  }

  private static long micros(Instant instant) {
    return Duration.between(Instant.EPOCH, instant).dividedBy(ChronoUnit.MICROS.getDuration());
  }
}
