package dev.weir.engine;

import dev.weir.store.Charge;
import dev.weir.store.Store;
import org.jspecify.annotations.Nullable;

/** Gives each charge an {@linkplain Charge#address() address} on its way to the store. */
record AddressedStore(Store store, @Nullable String address) implements Store {
  @Override
  public boolean charge(Charge... charges) {
    for (Charge charge : charges) {
      charge.from(address);
    }
    return store.charge(charges);
  }

  @Override
  public void refund(Charge... receipts) {
    store.refund(receipts);
  }
}
