package dev.weir.redis;

import dev.weir.redis.testing.RedisServer;
import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;
import dev.weir.testing.PolicyContract;
import org.junit.jupiter.api.AutoClose;

class RedisPolicyTest extends PolicyContract {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  @Override
  protected StoreProvider provider() {
    return new StoreProvider() {
      @Override
      public boolean serves(String scheme) {
        return false;
      }

      /** Or refusals would be remembered by the real clock. */
      @Override
      public boolean isShared() {
        return false;
      }

      @Override
      public Store open(StoreSettings settings) {
        return FakeTime.open(REDIS.url(), settings.time());
      }
    };
  }
}
