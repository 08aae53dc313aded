package dev.weir.redis;

import dev.weir.redis.testing.RedisServer;
import dev.weir.store.Store;
import dev.weir.store.Time;
import dev.weir.testing.ShelvesContract;
import org.junit.jupiter.api.AutoClose;

class ShelvesContractTest extends ShelvesContract {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  @Override
  protected Store open(Time time) {
    return FakeTime.open(REDIS.url(), time);
  }
}
