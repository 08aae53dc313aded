package dev.weir.breaker;

import static dev.weir.breaker.CallResult.FAILURE;
import static dev.weir.breaker.CallResult.NEUTRAL;
import static dev.weir.breaker.CallResult.SUCCESS;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.observe.internal.Events;
import dev.weir.rule.BreakerSettings;
import dev.weir.store.Time;
import dev.weir.testing.Threads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BreakerTest {
  private static final BreakerSettings FIVE = BreakerSettings.DEFAULTS.withMinimumCalls(5);

  private final FakeClock clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
  private Breaker breaker = breaker(FIVE);

  private Breaker breaker(BreakerSettings settings) {
    return new Breaker("rule", settings, Time.of(clock), new Events(), Sender::name);
  }

  private BreakerCall enter() {
    return breaker.enter(null);
  }

  private void calls(CallResult... results) {
    Stream.of(results).forEach(result -> enter().end(result));
  }

  private boolean isOpen() {
    return breaker.refusesFor(null) > 0;
  }

  private void openAndWait() {
    calls(FAILURE, FAILURE, FAILURE, FAILURE, FAILURE);
    assertThat(breaker.refusesFor(null)).isEqualTo(30_000_000);
    assertThat(enter()).isNull();
    clock.advance(ofSeconds(30));
  }

  @Test
  void aSuccessThatReachesTheMinimumCanOpenIt() {
    calls(FAILURE, FAILURE, FAILURE, SUCCESS);
    assertThat(isOpen()).isFalse();
    calls(SUCCESS);
    assertThat(isOpen()).isTrue();
  }

  @Test
  void opensAtTheRateAndNotBelow() {
    calls(SUCCESS, SUCCESS, SUCCESS, FAILURE, FAILURE, NEUTRAL, NEUTRAL);
    assertThat(isOpen()).isFalse();
    calls(FAILURE);
    assertThat(isOpen()).isTrue();
  }

  @Test
  void callsLeaveTheWindow() {
    calls(FAILURE, FAILURE, FAILURE, FAILURE);
    clock.advance(ofSeconds(61));
    calls(FAILURE, SUCCESS, SUCCESS, SUCCESS, SUCCESS, SUCCESS, SUCCESS);
    assertThat(isOpen()).isFalse();
    clock.advance(ofSeconds(61));
    calls(FAILURE, FAILURE, FAILURE, FAILURE, FAILURE);
    assertThat(isOpen()).isTrue();
  }

  @Test
  void closesAfterItsProbesWithAFreshWindow() {
    openAndWait();
    List<BreakerCall> probes = List.of(enter(), enter(), enter());
    assertThat(enter()).isNull();
    probes.forEach(probe -> probe.end(SUCCESS));
    calls(FAILURE, FAILURE, FAILURE, FAILURE);
    assertThat(isOpen()).isFalse();
  }

  @Test
  void aFailedProbeOpensItAgain() {
    openAndWait();
    calls(SUCCESS, FAILURE);
    assertThat(breaker.refusesFor(null)).isEqualTo(30_000_000);
  }

  @Test
  void aProbeThatEndsNeutrallyMakesRoomForAnother() {
    openAndWait();
    calls(SUCCESS, SUCCESS, NEUTRAL, NEUTRAL, SUCCESS);
    assertThat(Stream.generate(this::enter).limit(9)).doesNotContainNull();
  }

  @Test
  void aCallFromBeforeIsNoProbe() {
    List<BreakerCall> old = List.of(enter(), enter(), enter(), enter());
    openAndWait();
    assertThat(isOpen()).isFalse();
    old.subList(0, 3).forEach(ticket -> ticket.end(SUCCESS));
    old.get(3).end(FAILURE);
    assertThat(Stream.generate(this::enter).limit(9).filter(ticket -> ticket != null)).hasSize(3);
  }

  @Test
  void aProbeThatNeverReturnsFailsAtOpenFor() {
    openAndWait();
    enter();
    clock.advance(ofSeconds(40));
    assertThat(breaker.refusesFor(null)).isEqualTo(20_000_000);
  }

  @Test
  void aServiceThatIsWellButSlowerThanOpenForCloses() {
    openAndWait();
    for (int i = 0; i < 3; i++) {
      BreakerCall probe = enter();
      clock.advance(ofSeconds(40));
      assertThat(isOpen()).isTrue();
      probe.end(SUCCESS);
      clock.advance(ofSeconds(20));
    }
    assertThat(Stream.generate(this::enter).limit(9)).doesNotContainNull();
  }

  @Test
  void probesThatStreamForEverCloseIt() {
    openAndWait();
    Stream.generate(this::enter).limit(3).forEach(BreakerCall::responseStarted);
    assertThat(isOpen()).isTrue();
    clock.advance(ofSeconds(30));
    assertThat(Stream.generate(this::enter).limit(9)).doesNotContainNull();
  }

  @Test
  void aCallFailsAsSoonAsItIsSlowAndOnlyOnce() {
    breaker = breaker(FIVE.withSlowCall(ofSeconds(2)));
    List<BreakerCall> hanging = Stream.generate(this::enter).limit(4).toList();
    clock.advance(ofSeconds(1));
    enter();
    clock.advance(ofSeconds(1));
    assertThat(isOpen()).isFalse();
    hanging.forEach(ticket -> ticket.end(SUCCESS));
    assertThat(isOpen()).isFalse();
    clock.advance(ofSeconds(1));
    assertThat(isOpen()).isTrue();
  }

  @Test
  void aSlowReaderIsNoSlowCall() {
    breaker = breaker(FIVE.withSlowCall(ofSeconds(2)));
    List<BreakerCall> downloads = Stream.generate(this::enter).limit(9).toList();
    downloads.forEach(BreakerCall::responseStarted);
    clock.advance(ofSeconds(10));
    assertThat(isOpen()).isFalse();
    downloads.forEach(ticket -> ticket.end(SUCCESS));
    assertThat(isOpen()).isFalse();
  }

  @Test
  void aCallsTimeStandsStillWhileItWaitsForItsUpload() {
    breaker = breaker(FIVE.withMinimumCalls(1).withSlowCall(ofSeconds(2)));
    BreakerCall upload = enter();
    clock.advance(ofSeconds(1));
    upload.pause(true);
    clock.advance(ofSeconds(100));
    assertThat(isOpen()).isFalse();
    upload.pause(false);
    clock.advance(ofMillis(999));
    assertThat(isOpen()).isFalse();
    clock.advance(ofMillis(1));
    assertThat(breaker.refusesFor(null)).isEqualTo(30_000_000);
  }

  @Test
  void aProbeThatUploadsForLongerThanOpenForStillClosesIt() {
    breaker = breaker(FIVE.withSlowCall(ofSeconds(2)));
    openAndWait();
    List<BreakerCall> probes = Stream.generate(this::enter).limit(3).toList();
    probes.forEach(probe -> probe.pause(true));
    clock.advance(ofSeconds(40));
    assertThat(breaker.refusesFor(null)).isZero();
    probes.forEach(probe -> probe.end(SUCCESS));
    assertThat(breaker.state()).isEqualTo("closed");
  }

  @Test
  void noOrderOfEventsLeavesItStuck() {
    for (int seed = 0; seed < 300; seed++) {
      var random = new Random(seed);
      breaker = breaker(FIVE.withMinimumCalls(2).withSlowCall(ofSeconds(seed % 2 * 5L)));
      List<BreakerCall> open = new ArrayList<>();
      for (int step = 0; step < 100; step++) {
        switch (open.isEmpty() ? random.nextInt(2) : random.nextInt(6)) {
          case 0 -> clock.advance(ofSeconds(random.nextInt(20)));
          case 1, 2 -> Stream.ofNullable(enter()).forEach(open::add);
          case 3 -> open.get(random.nextInt(open.size())).responseStarted();
          case 4 -> open.get(random.nextInt(open.size())).pause(random.nextBoolean());
          default ->
              open.remove(random.nextInt(open.size()))
                  .end(List.of(SUCCESS, FAILURE, NEUTRAL).get(random.nextInt(3)));
        }
      }
      // What is still open never ends. The service is well again.
      for (int second = 0; second < 120; second++) {
        clock.advance(ofSeconds(1));
        Stream.ofNullable(enter()).forEach(ticket -> ticket.end(SUCCESS));
      }
      assertThat(Stream.generate(this::enter).limit(9)).as("seed %d", seed).doesNotContainNull();
    }
  }

  @Test
  void threadsLoseNoCallAndGetJustTheProbes() {
    for (int round = 0; round < 100; round++) {
      breaker = breaker(FIVE.withMinimumCalls(800));
      Threads.together(
          4,
          thread ->
              Stream.generate(this::enter)
                  .limit(200)
                  .forEach(t -> t.end(thread < 2 ? SUCCESS : FAILURE)));
      assertThat(isOpen()).as("just at the minimum and the rate").isTrue();
      clock.advance(ofSeconds(30));
      var probes = new AtomicInteger();
      Threads.together(
          4,
          thread ->
              probes.addAndGet(
                  (int) Stream.generate(this::enter).limit(5).filter(t -> t != null).count()));
      assertThat(probes).hasValue(3);
    }
  }
}
