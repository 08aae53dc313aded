package dev.weir.redis;

import dev.weir.redis.testing.RedisCluster;
import dev.weir.shared.SharedStore;
import dev.weir.store.Store;
import dev.weir.store.Time;
import dev.weir.testing.MapStore;
import dev.weir.testing.StoreContract;
import java.time.Duration;
import java.time.InstantSource;
import org.junit.jupiter.api.AutoClose;

/** A request's charges lie in several slots here, so they are taken in turn and given back. */
class ClusterContractTest extends StoreContract {
  @AutoClose private static final RedisCluster CLUSTER = new RedisCluster();

  @Override
  protected Store open(InstantSource clock) {
    Time time = Time.of(clock);
    return new SharedStore(
        FakeTime.open(CLUSTER.url(), time), new MapStore(time), Duration.ofMinutes(1), time);
  }
}
