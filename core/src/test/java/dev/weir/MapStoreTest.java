package dev.weir;

import dev.weir.store.Store;
import dev.weir.store.Time;
import dev.weir.testing.MapStore;
import dev.weir.testing.StoreContract;
import java.time.InstantSource;

class MapStoreTest extends StoreContract {
  @Override
  protected Store open(InstantSource clock) {
    return new MapStore(Time.of(clock));
  }
}
