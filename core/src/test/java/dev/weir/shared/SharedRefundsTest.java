package dev.weir.shared;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.RemoteStore;
import dev.weir.store.Shelves.Shelf;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.store.Time;
import dev.weir.store.internal.Refunds;
import dev.weir.testing.MapStore;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** Permits come back although the request has run out of time, or a shard is down. */
class SharedRefundsTest {
  private final Time time = Time.system();
  private final MapStore real = new MapStore(time);

  private static Counter counter(String rule, int perHour) {
    return new Counter(rule, Limit.of(perHour, Duration.ofHours(1)), ZoneOffset.UTC);
  }

  @Test
  void aLateRefundIsStillSentAndBeginsNoOutage() {
    Counter api = counter("api", 9);
    var receipt = new Charge(api, "ann", 1);
    real.charge(receipt);
    var hang = new Semaphore(0);
    real.shelves().fault = hang::acquireUninterruptibly;

    try (Store store = new SharedStore(real, new MapStore(time), Duration.ofMillis(50), time)) {
      Store request = store.forOneRequest();
      assertThatThrownBy(() -> request.shelves().get(new Shelf("pages", 9, 9999), "a"))
          .hasMessageContaining("no answer");
      hang.release();
      synchronized (real) { // which holds the answer back
        request.refund(receipt);
        assertThat(store.isDown()).isFalse();
      }
      until("the permit is back", () -> Refunds.read(real, api, "ann").used() == 0);
    }
  }

  @Test
  void aRefusalByTheStandInOfOneShardCostsNothingOnAnother() {
    Counter own = counter("own", 1);
    Counter global = counter("global", 9);
    var shards = new ShardForEachClient("ann");

    try (Store store = new SharedStore(shards, new MapStore(time), Duration.ofMinutes(1), time)) {
      assertThat(store.charge(new Charge(own, "ann", 1), new Charge(global, "all", 1))).isTrue();
      assertThat(store.charge(new Charge(own, "ann", 1), new Charge(global, "all", 1))).isFalse();
    }
    assertThat(Refunds.read(real, global, "all").used()).isEqualTo(1);
  }

  private final class ShardForEachClient implements RemoteStore {
    private final String lostClient;

    ShardForEachClient(String lostClient) {
      this.lostClient = lostClient;
    }

    @Override
    public int slot(String client) {
      return client.hashCode();
    }

    @Override
    public Object server(String client) {
      return client;
    }

    @Override
    public CompletableFuture<Boolean> send(Action action, Charge... charges) {
      if (charges[0].client().equals(lostClient)) {
        return CompletableFuture.failedFuture(new StoreException("lost"));
      }
      if (action == Action.REFUND) {
        real.refund(charges);
      }
      return CompletableFuture.completedFuture(action == Action.REFUND || real.charge(charges));
    }
  }
}
