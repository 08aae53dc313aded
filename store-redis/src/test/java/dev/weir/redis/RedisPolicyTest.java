package dev.weir.redis;

import dev.weir.redis.testing.RedisServer;
import dev.weir.store.StoreProvider;
import dev.weir.testing.PolicyContract;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;

class RedisPolicyTest extends PolicyContract {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  @Override
  protected StoreProvider provider() {
    return FakeTime.provider(REDIS.url(), UUID.randomUUID().toString());
  }
}
