package dev.weir.model;

import dev.weir.memory.MemoryStoreProvider;
import dev.weir.redis.FakeTime;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;

/** The one store that a run's nodes count in, on the run's clock. */
final class Stores implements StoreProvider {
  private final String redisUrl;
  private Store memory;

  /** In memory if there is no URL. */
  Stores(String redisUrl) {
    this.redisUrl = redisUrl;
  }

  @Override
  public boolean serves(String scheme) {
    return false;
  }

  @Override
  public boolean isShared() {
    return redisUrl != null;
  }

  @Override
  public Store open(StoreSettings settings) {
    if (redisUrl == null) {
      memory = memory != null ? memory : new MemoryStoreProvider().open(settings);
      return memory;
    }
    Store redis = FakeTime.open(redisUrl, settings.namespace(), settings.time());
    // As a plain store, since Weir gives Redis's own the real clock, and shares overrides by it.
    return new Store() {
      @Override
      public boolean charge(Charge... charges) {
        return redis.charge(charges);
      }

      @Override
      public void refund(Charge... receipts) {
        redis.refund(receipts);
      }

      @Override
      public void close() {
        redis.close();
      }
    };
  }
}
