package dev.weir.memory;

import dev.weir.store.Store;
import dev.weir.store.Time;
import dev.weir.testing.StoreContract;
import java.time.InstantSource;
import java.util.OptionalLong;

class MemoryStoreTest extends StoreContract {
  @Override
  protected Store open(InstantSource clock) {
    return new MemoryStore(new MemoryBudget(OptionalLong.empty(), 1 << 24), Time.of(clock));
  }
}
