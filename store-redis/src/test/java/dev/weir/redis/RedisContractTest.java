package dev.weir.redis;

import dev.weir.redis.testing.RedisServer;
import dev.weir.store.Store;
import dev.weir.store.Time;
import dev.weir.testing.StoreContract;
import java.time.InstantSource;
import org.junit.jupiter.api.AutoClose;

class RedisContractTest extends StoreContract {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  @Override
  protected Store open(InstantSource clock) {
    return FakeTime.open(REDIS.url(), Time.of(clock));
  }
}
