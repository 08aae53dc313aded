package dev.weir.store;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.weir.rule.Limit;
import dev.weir.rule.Limit.Algorithm;
import dev.weir.testing.Dice;
import dev.weir.testing.Threads;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LedgerTest {
  private static final long START = 1_900_000_000_000_000L;
  private static final long SECOND = 1_000_000;

  /** A window as a plain map from expiry to permits. */
  private static final class Reference {
    private final NavigableMap<Long, Long> entries = new TreeMap<>();

    void rewind(Counter counter, long now) {
      if (!entries.isEmpty() && counter.isAhead(entries.lastKey(), now)) {
        long latest = expiry(counter, now);
        Map<Long, Long> later = entries.tailMap(latest, false);
        entries.merge(latest, sum(later), Long::sum);
        later.clear();
      }
    }

    Charge read(Counter counter, long cost, long now) {
      NavigableMap<Long, Long> live = entries.tailMap(now, false);
      long next = live.isEmpty() ? now : live.firstKey();
      long capacity = counter.limit().capacity();
      while (cost <= capacity && sum(live.tailMap(next, false)) + cost > capacity) {
        next = live.higherKey(next);
      }
      var report = new Charge(counter, "", cost);
      report.reportWindow(now, false, sum(live), live.isEmpty() ? now : live.lastKey(), next);
      return report;
    }

    Charge take(Counter counter, long cost, long now) {
      entries.headMap(now, true).clear();
      long expiry = Math.max(expiry(counter, now), entries.isEmpty() ? now : entries.lastKey());
      entries.merge(expiry, cost, Long::sum);
      var receipt = new Charge(counter, "", cost);
      receipt.reportWindow(now, true, sum(entries), expiry, entries.firstKey());
      return receipt;
    }

    void refund(Charge receipt) {
      entries.computeIfPresent(
          receipt.lastExpiry(),
          (at, count) -> count > receipt.cost() ? count - receipt.cost() : null);
    }

    long[] save() {
      return entries.entrySet().stream()
          .flatMapToLong(entry -> LongStream.of(entry.getKey(), entry.getValue()))
          .toArray();
    }

    private static long expiry(Counter counter, long now) {
      long grain = counter.grain();
      return counter.isFixed()
          ? counter.expiry(now)
          : (now + counter.limit().periodMicros() + grain - 1) / grain * grain;
    }

    private static long sum(Map<Long, Long> entries) {
      return entries.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  private static Counter counter(Limit limit) {
    return new Counter("api", limit, ZoneOffset.UTC);
  }

  private static long[] report(Charge charge) {
    return new long[] {charge.fits() ? 1 : 0, charge.used(), charge.lastExpiry(), charge.moreIn()};
  }

  private static void charge(Meter meter, Counter counter, long cost, long now) {
    var charge = new Charge(counter, "", cost);
    if (meter.read(charge, now)) {
      meter.take(charge);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING", "FIXED"})
  void answersAndSavesAsAPlainMapDoes(Algorithm algorithm) {
    for (int seed = 0; seed < 300; seed++) {
      compare(algorithm, seed);
    }
  }

  /** With changes of the count, refunds, restores and a clock that is sometimes set back. */
  private static void compare(Algorithm algorithm, int seed) {
    var dice = new Dice(seed);
    Counter counter = counter(dice.limit(algorithm));
    Duration period = Duration.of(counter.limit().periodMicros(), ChronoUnit.MICROS);
    Meter meter = Meter.empty(counter);
    var reference = new Reference();
    List<Charge> receipts = new ArrayList<>();
    long now = START;
    for (int step = 0; step < 600; step++) {
      String where = "seed " + seed + ", step " + step;
      now += dice.pause(counter.limit()) * (dice.below(40) == 0 ? -1 : 1);
      counter = dice.below(50) == 0 ? counter(dice.limit(algorithm, period)) : counter;
      meter = dice.below(50) == 0 ? Meter.restore(counter, meter.save()) : meter;
      meter.rewind(counter, now);
      reference.rewind(counter, now);
      if (!receipts.isEmpty() && dice.below(6) == 0) {
        Charge receipt = receipts.remove(Math.max(0, receipts.size() - 1 - dice.below(8)));
        reference.refund(receipt);
        meter.refund(receipt, now);
        assertThat(report(receipt))
            .as(where)
            .isEqualTo(report(reference.read(receipt.counter(), receipt.cost(), now)));
      } else {
        long cost = dice.below(2) == 0 ? 1 : dice.cost(counter.limit());
        var charge = new Charge(counter, "", cost);
        boolean fits = meter.read(charge, now);
        assertThat(report(charge)).as(where).isEqualTo(report(reference.read(counter, cost, now)));
        if (fits) {
          int before = meter.bytes();
          assertThat(meter.take(charge)).as(where).isEqualTo(meter.bytes() - before);
          assertThat(report(charge))
              .as(where)
              .isEqualTo(report(reference.take(counter, cost, now)));
          receipts.add(charge);
        }
      }
      assertThat(meter.save()).as(where).isEqualTo(reference.save());
    }
  }

  @Test
  void aHundredAMinuteStaySmallHoweverTheyAreSpread() {
    Counter counter = counter(Limit.of(100, ofMinutes(1)));
    for (int seed = 0; seed < 100; seed++) {
      var dice = new Dice(seed);
      Meter meter = Meter.empty(counter);
      long now = START;
      for (int step = 0; step < 2000; step++) {
        now += dice.below((1 + seed) * 50_000);
        charge(meter, counter, dice.below(30) == 0 ? 1 + dice.below(60) : 1, now);
      }
      assertThat(meter.bytes()).as("seed " + seed).isLessThanOrEqualTo(144);
    }
  }

  @Test
  void anExactWindowTakesFourBytesForEachPermit() {
    Counter counter = counter(Limit.of(60, ofMinutes(1)));
    Meter meter = Meter.empty(counter);
    for (int step = 0; step < 200; step++) {
      charge(meter, counter, 1, START + step * (SECOND + 7));
    }
    assertThat(meter.save()).hasSize(2 * 60);
    assertThat(meter.bytes()).isEqualTo(64 + 16 + 256);
  }

  @Test
  void aReadThatRacesWithChangesEndsAndThrowsNothing() {
    List<Counter> plans =
        List.of(counter(Limit.of(60, ofMinutes(1))), counter(Limit.of(1000, ofMinutes(1))));
    var meters = new Meter[] {Meter.empty(plans.get(0))};
    Runnable write =
        () -> {
          var dice = new Dice(1);
          for (int step = 0; step < 500_000; step++) {
            meters[0] = step % 100 == 0 ? Meter.empty(plans.get(0)) : meters[0];
            long now = START + step % 100 * SECOND + dice.below(1000);
            charge(meters[0], plans.get(step / 30 % 2), 1, now);
          }
        };
    Runnable read =
        () -> {
          for (int step = 0; step < 500_000; step++) {
            meters[0].read(new Charge(plans.get(0), "", 50), START + step % 160 * SECOND);
          }
        };
    assertThatNoException()
        .isThrownBy(() -> Threads.together(2, thread -> (thread == 0 ? write : read).run()));
  }
}
