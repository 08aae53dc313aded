package dev.weir.concurrency;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.rule.OnStoreFailure;
import dev.weir.store.Charge;
import dev.weir.store.Time;
import dev.weir.testing.MapStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LeasesTest {
  private final FakeClock clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
  private final MapStore store = new MapStore(Time.of(clock));
  private final List<Runnable> renewals = new ArrayList<>();
  private long interval;
  private final Leases leases =
      new Leases(
          "rule",
          2,
          OnStoreFailure.local(),
          store,
          new ScheduledThreadPoolExecutor(0) {
            @Override
            public ScheduledFuture<?> scheduleWithFixedDelay(
                Runnable task, long first, long each, TimeUnit unit) {
              renewals.add(task);
              interval = unit.toSeconds(each);
              return null;
            }
          });

  private Runnable take() {
    var lease = new Charge(leases.counter(), "ann", 1);
    return store.charge(lease) ? leases.keep(lease) : null;
  }

  @Test
  void aLiveRequestKeepsItsLeaseAndADeadNodesRunsOut() {
    Runnable live = take();
    take();
    assertThat(take()).isNull();
    for (int i = 0; i < 100; i++) {
      clock.advance(ofSeconds(interval));
      renewals.get(0).run();
    }
    assertThat(take()).isNotNull();
    assertThat(take()).isNull();
    live.run();
    live.run();
    assertThat(take()).isNotNull();
    assertThat(take()).isNull();
  }

  @Test
  void aRenewalThatRacesWithTheEndLeavesNothing() {
    Runnable end = take();
    store.fault = end;
    renewals.get(0).run();
    assertThat(take()).isNotNull();
    assertThat(take()).isNotNull();
  }
}
