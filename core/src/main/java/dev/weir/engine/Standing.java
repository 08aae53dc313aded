package dev.weir.engine;

import dev.weir.ban.Bans;
import dev.weir.rate.Charges;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import java.util.Arrays;
import java.util.stream.Stream;

/** How one request's client stands with a rule that bans. */
final class Standing {
  private final Bans bans;
  private final String client;
  private Charge[] checks = Demand.NOTHING;

  /** One for each limit, where the rule has a {@code count}. */
  private Charge[] loans = Demand.NOTHING;

  private boolean isOverLimit;
  private boolean hasStruck;

  Standing(Bans bans, String client) {
    this.bans = bans;
    this.client = client;
  }

  /** The limits' charges and the ban's. Loans come last, so that they are given back last. */
  Charge[] addTo(Charge[] limits, Store store, boolean areLent) {
    checks = bans.checks(store, client);
    Charge[] all = Charges.concat(limits, checks);
    if (areLent && bans.areAutomatic()) {
      loans = Stream.of(limits).map(bans::loan).toArray(Charge[]::new);
      return Charges.concat(all, loans);
    }
    return all;
  }

  boolean isLoan(Charge charge) {
    return Arrays.asList(loans).contains(charge);
  }

  /** Notes whether the store has just refused for a limit, and not only for permits on loan. */
  void see(Charge[] charges) {
    isOverLimit = false;
    for (int i = 0; i < charges.length; i++) {
      Charge charge = charges[i];
      if (charge.isReported() && !charge.counter().isHidden() && !charge.fits()) {
        long onLoan = i >= loans.length ? 0 : onLoan(loans[i], charge);
        isOverLimit |=
            charge.cost() > 0
                && Math.max(0, charge.used() - onLoan) + charge.cost() > charge.capacity();
      }
    }
  }

  /** Where an outage hides the loans, any of the permits may be one. */
  private static long onLoan(Charge loans, Charge permits) {
    return loans.isReported() && loans.isShare() == permits.isShare()
        ? loans.used()
        : permits.used();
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
  long strike(Store store) {
    if (hasStruck || !isOverLimit || !bans.areAutomatic()) {
      return 0;
    }
    hasStruck = true;
    return bans.strike(store, client);
  }
}
