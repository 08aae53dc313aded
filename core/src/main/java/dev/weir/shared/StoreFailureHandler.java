package dev.weir.shared;

import dev.weir.rule.OnStoreFailure;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import java.util.ArrayList;
import java.util.List;

/** Decides the charges that the shared store did not, as their {@code on-store-failure} says. */
record StoreFailureHandler(Store local, ExhaustedClients exhausted) {

  void prepare(List<Counter> counters) {
    local.prepare(counters.stream().map(Counter::share).toList());
  }

  /** Takes all or none, as a store would. */
  boolean charge(List<Charge> charges) {
    boolean fit = true;
    List<Charge> counted = new ArrayList<>();
    for (Charge charge : charges) {
      OnStoreFailure.Action action = charge.counter().onFailure().action();
      if (action == OnStoreFailure.Action.DENY) {
        charge.reportUnavailable();
        fit = false;
      } else if (action == OnStoreFailure.Action.LOCAL) {
        fit &= !exhausted.refuses(charge);
        counted.add(charge);
      }
    }
    if (!fit) { // Take nothing, but still read: a ban may have begun during the outage.
      counted.removeIf(charge -> charge.cost() > 0 || charge.isReported());
    }
    return chargeLocally(counted) && fit;
  }

  private boolean chargeLocally(List<Charge> charges) {
    if (charges.isEmpty()) {
      return true;
    }
    Charge[] shares = charges.stream().map(Charge::share).toArray(Charge[]::new);
    boolean taken = local.charge(shares);
    for (int i = 0; i < shares.length; i++) {
      if (shares[i].isUnavailable() && !shares[i].hasTooManyKeys()) {
        // No room for a newcomer: it passes uncounted, or the outage would become the site's.
        charges.remove(i);
        return chargeLocally(charges);
      }
    }
    for (int i = 0; i < shares.length; i++) {
      Charge charge = charges.get(i);
      if (shares[i].retryIn() == Charge.NEVER && charge.couldFit()) {
        charge.reportUnavailable(); // It exceeds only this node's share, so a retry may succeed.
      } else {
        charge.reportShare(shares[i]);
      }
    }
    return taken;
  }

  void refund(Charge receipt) {
    Charge share = receipt.share();
    local.refund(share);
    receipt.reportShare(share);
  }

  void close() {
    local.close();
  }
}
