package dev.weir.memory;

import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;

/** Serves {@code store: memory}. */
public final class MemoryStoreProvider implements StoreProvider {
  private static final int HEAP_FRACTION = 10;

  @Override
  public boolean serves(String scheme) {
    return scheme.equals("memory");
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public Store open(StoreSettings settings) {
    long heap = Runtime.getRuntime().maxMemory() / HEAP_FRACTION;
    return new MemoryStore(new MemoryBudget(settings.maxKeys(), heap), settings.time());
  }
}
