package dev.weir.it.app;

import dev.weir.store.Charge;
import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;

/** The store {@code talking}, which lets all pass and logs when it is opened and closed. */
public final class TalkingStore implements StoreProvider, Store {
  @Override
  public boolean serves(String scheme) {
    return scheme.equals("talking");
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public Store open(StoreSettings settings) {
    System.err.println("The store is open");
    return this;
  }

  @Override
  public boolean charge(Charge... charges) {
    return true;
  }

  @Override
  public void refund(Charge... receipts) {}

  @Override
  public void close() {
    System.err.println("The store is closed");
  }
}
