package dev.weir.memory;

import dev.weir.shared.SharedStore;
import dev.weir.store.Store;
import dev.weir.store.Time;
import dev.weir.testing.MapStore;
import dev.weir.testing.StoreContract;
import java.time.Duration;
import java.time.InstantSource;
import java.util.OptionalLong;

/** What stands in front of a shared store changes none of its answers. */
class SharedStoreTest extends StoreContract {
  @Override
  protected Store open(InstantSource clock) {
    Time time = Time.of(clock);
    var local = new MemoryStore(new MemoryBudget(OptionalLong.of(1), 0), time);
    return new SharedStore(new MapStore(time), local, Duration.ofMinutes(1), time);
  }
}
