package dev.weir.load;

import static dev.weir.testing.Eventually.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.Limiter;
import dev.weir.http.Refusal;
import dev.weir.http.RefusedException;
import dev.weir.store.Time;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SheddingTest {
  private final FakeClock clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
  private DoubleSupplier cpu;
  private Runnable timersJob;
  private final LoadMonitor load =
      new LoadMonitor(() -> cpu.getAsDouble(), Time.of(clock), job -> timersJob = job);
  private final LoadShedder extras = load.above(60);
  private final LoadShedder search = load.above(85);

  /** Lets time pass, and returns how often the extras were switched. */
  private int pass(double seconds) {
    int switches = 0;
    for (int i = 0; i < seconds * 4; i++) {
      boolean before = extras.refusesFor() > 0;
      clock.advance(ofMillis(250));
      switches += before == (extras.refusesFor() > 0) ? 0 : 1;
    }
    return switches;
  }

  private List<Boolean> shedAfter(double seconds, double level) {
    cpu = () -> level;
    pass(seconds);
    return Stream.of(extras, search).map(shedder -> shedder.refusesFor() > 0).toList();
  }

  @Test
  void featuresGoOffAndOnInSteps() {
    assertThat(shedAfter(10, 0.5)).containsExactly(false, false);
    assertThat(shedAfter(3, 0.75)).containsExactly(true, false);
    assertThat(shedAfter(3, 1)).containsExactly(true, true);
    assertThat(shedAfter(8, 0.65)).containsExactly(true, false);
    assertThat(shedAfter(60, 0.55)).containsExactly(true, false);
    assertThat(shedAfter(8, 0.2)).containsExactly(false, false);
  }

  @Test
  void theStartUpIsNoLoad() {
    var readings = new AtomicInteger();
    cpu = () -> readings.getAndIncrement() == 0 ? 1 : 0.02;
    clock.advance(ofSeconds(8));
    assertThat(extras.refusesFor()).isZero();
    assertThat(pass(10)).isZero();
  }

  @Test
  void aRequestAfterAPauseIsJudgedByTheLastSeconds() {
    shedAfter(1, 0.1);
    withoutRequests(60, 1);
    withoutRequests(8, 0.1);
    assertThat(extras.refusesFor()).isZero();
    withoutRequests(60, 0.1);
    withoutRequests(2, 1);
    assertThat(extras.refusesFor()).isPositive();
  }

  private void withoutRequests(int seconds, double level) {
    cpu = () -> level;
    for (int i = 0; i < seconds * 4; i++) {
      clock.advance(ofMillis(250));
      timersJob.run();
    }
  }

  @Test
  void aSpikeSwitchesNothing() {
    shedAfter(10, 0.3);
    assertThat(shedAfter(0.25, 1)).containsExactly(false, false);
  }

  @Test
  void aFeatureThatIsItselfTheLoadIsTriedEverMoreRarely() {
    cpu = () -> extras.refusesFor() > 0 ? 0.1 : 1;
    pass(100);
    assertThat(pass(300)).isBetween(2, 8);
  }

  @Test
  void aRuleShedsByTheRealCpu() {
    var site = new Site("shed-above: cpu 2%");
    Limiter rule = site.weir.rule("default");
    assertThat(site.status(FakeRequest.get("/"))).isEqualTo(200);
    until(
        "the work shows",
        () -> {
          assertThat(BigInteger.TEN.pow(200_000).bitLength()).isPositive();
          site.clock.advance(ofMillis(250));
          return rule.isDegraded();
        });
    assertThat(site.status(FakeRequest.get("/"))).isEqualTo(503);
    assertThat(rule.tryAcquire("a").allowed()).isFalse();
    assertThat(rule.<Object>call(() -> "ran", e -> ((RefusedException) e).refusal().cause()))
        .isEqualTo(Refusal.Cause.LOAD);
    site.weir.close();
  }
}
