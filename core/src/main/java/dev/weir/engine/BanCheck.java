package dev.weir.engine;

import dev.weir.ban.Bans;
import dev.weir.rate.Charges;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import org.jspecify.annotations.Nullable;

/** Whether one request's client is banned by a rule, and whether a refusal counts towards a ban. */
final class BanCheck {
  private final Bans bans;
  private final String client;
  private Charge[] checks = AppliedRule.NO_CHARGES;
  private boolean isOverLimit;
  private boolean hasStruck;

  BanCheck(Bans bans, String client) {
    this.bans = bans;
    this.client = client;
  }

  /** The limits' charges and the ban's. */
  Charge[] addTo(Charge[] limits, Store store) {
    checks = bans.checks(store, client);
    return Charges.concat(limits, checks);
  }

  /** Notes whether the store has just refused for permits that are known to count. */
  void see(Charge[] charges, @Nullable Loans loans) {
    isOverLimit = false;
    for (int i = 0; i < charges.length; i++) {
      Charge charge = charges[i];
      if (charge.isReported() && !charge.counter().isHidden() && !charge.fits()) {
        long unconfirmed = loans == null ? 0 : loans.unconfirmed(i, charge);
        isOverLimit |= charge.cost() > 0 && !charge.fitsWithout(unconfirmed);
      }
    }
  }

  boolean isKnownToBeBanned() {
    return checks.length > 0 && Bans.left(checks) > 0;
  }

  /** What is left of a ban. Asks the store, if nothing has yet. */
  long bannedFor(Store store) {
    if (checks.length == 0) {
      checks = bans.checks(store, client);
      store.charge(checks);
    }
    return Bans.left(checks);
  }

  /** Counts a refusal by a limit, once. Returns any ban that it brings. */
  long strike(Store store, @Nullable String address) {
    if (hasStruck || !isOverLimit || !bans.areAutomatic()) {
      return 0;
    }
    hasStruck = true;
    return bans.strike(store, client, address);
  }
}
