package dev.weir.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.IntSummaryStatistics;
import org.junit.jupiter.api.Test;

class LatencySamplerTest {
  private static final int POOL = 10;
  private static final long SERVICE = 50_000;

  private final LatencySampler gauge = new LatencySampler(0);
  private long now;

  /** Keeps all slots but the hung ones turning over, and returns the limits along the way. */
  private IntSummaryStatistics flood(int requests, int hung) {
    var limits = new IntSummaryStatistics();
    for (int request = 0; request < requests; request++) {
      int inFlight = gauge.limit() - hung;
      assertThat(inFlight).as("slots that turn over").isPositive();
      long gap = SERVICE / Math.min(POOL, inFlight);
      now += gap;
      gauge.wasFull();
      gauge.sample(now - gap * inFlight, now, false);
      limits.accept(gauge.limit());
    }
    return limits;
  }

  @Test
  void requestsThatHangNeverTakeTheLastSlot() {
    flood(2000, 15);
    assertThat(flood(10_000, 15).getAverage() - 15).isBetween(1.0 * POOL, 2.0 * POOL);
  }

  @Test
  void failingFastIsNotTakenForSpeed() {
    flood(1000, 0);
    int before = gauge.limit();
    for (int request = 0; request < 10_000; request++) {
      now += 1000;
      gauge.wasFull();
      gauge.sample(now - 100, now, true);
    }
    assertThat(gauge.limit()).isEqualTo(before);
    assertThat(flood(1000, 0).getAverage()).isBetween(1.0 * POOL, 2.0 * POOL);
  }

  @Test
  void aLongSilenceIsNotTakenForALossOfCapacity() {
    flood(1000, 0);
    now += 3_600_000_000L;
    assertThat(flood(1000, 0).getAverage()).isBetween(1.0 * POOL, 2.0 * POOL);
  }
}
