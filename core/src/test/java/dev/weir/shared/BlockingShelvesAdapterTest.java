package dev.weir.shared;

import dev.weir.store.Store;
import dev.weir.store.Time;
import dev.weir.testing.MapStore;
import dev.weir.testing.ShelvesContract;

class BlockingShelvesAdapterTest extends ShelvesContract {
  @Override
  protected Store open(Time time) {
    return new MapStore(time);
  }
}
