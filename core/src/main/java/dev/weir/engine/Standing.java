package dev.weir.engine;

import dev.weir.ban.Bans;
import dev.weir.rate.Charges;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import org.jspecify.annotations.Nullable;

/** How one request's client stands with a rule that bans. */
final class Standing {
  private final Bans bans;
  private final String client;
  private @Nullable Charge check;
  private @Nullable Charge loan;
  private boolean hasStruck;

  Standing(Bans bans, String client) {
    this.bans = bans;
    this.client = client;
  }

  /** The limits' charges and the ban's. A loan comes last, so that it is given back last. */
  Charge[] addTo(Charge[] limits, Store store, long lent) {
    check = bans.check(store, client);
    loan = lent > 0 && bans.areAutomatic() ? bans.loan(client, lent) : null;
    return loan == null ? Charges.concat(limits, check) : Charges.concat(limits, check, loan);
  }

  boolean isLoan(Charge charge) {
    return charge == loan;
  }

  boolean isKnownToBeBanned() {
    return check != null && !check.fits();
  }

  /** What is left of a ban. Asks the store, if the request was refused before it came to that. */
  long bannedFor(Store store) {
    if (check == null) {
      check = bans.check(store, client);
      store.charge(check);
    }
    return check.retryIn();
  }

  /** If a limit has refused, and not only for permits on loan, counts that. Returns any new ban. */
  long strike(Charge[] charges, Store store) {
    if (hasStruck || !bans.areAutomatic()) {
      return 0;
    }
    long onLoan = loan == null ? 0 : loan.used();
    for (Charge charge : charges) {
      boolean isOver =
          charge.isReported()
              && !charge.counter().isHidden()
              && !charge.fits()
              && charge.cost() > 0
              && Math.max(0, charge.used() - onLoan) + charge.cost() > charge.capacity();
      if (isOver) {
        hasStruck = true;
        return bans.strike(store, client);
      }
    }
    return 0;
  }
}
