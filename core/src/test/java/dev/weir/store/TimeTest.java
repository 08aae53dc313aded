package dev.weir.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TimeTest {
  private final AtomicLong steady = new AtomicLong();
  private final FakeClock wall = new FakeClock(Instant.ofEpochSecond(10_000));
  private final Time time = new Time(steady::get, wall);

  private void pass(long seconds) {
    steady.addAndGet(seconds * 1_000_000);
    wall.advance(Duration.ofSeconds(seconds));
  }

  @Test
  void followsAStepOfTheWallClockWithinASecond() {
    assertThat(time.epoch(time.steady())).isEqualTo(10_000_000_000L);
    wall.advance(Duration.ofHours(-1));
    pass(1);
    assertThat(time.epoch(time.steady())).isEqualTo(6_401_000_000L);
    assertThat(time.steady()).isEqualTo(1_000_000);
  }

  @Test
  void ignoresJitterSoThatWindowsKeepTheirEnds() {
    time.epoch(time.steady());
    wall.advance(Duration.ofNanos(300_000));
    pass(1);
    assertThat(time.epoch(time.steady())).isEqualTo(10_001_000_000L);
  }

  @Test
  void doesNotTakeAPauseForAStep() {
    time.epoch(time.steady());
    pass(1);
    long stale = time.steady();
    pass(5);
    assertThat(time.epoch(stale)).isEqualTo(10_001_000_000L);
  }
}
