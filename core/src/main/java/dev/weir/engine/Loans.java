package dev.weir.engine;

import dev.weir.rate.Charges;
import dev.weir.store.Charge;
import java.util.Arrays;

/**
 * The permits that a rule with {@code count} has lent to one request. They are taken at once, so
 * that parallel requests cannot slip through, and come back unless the status is one that counts.
 *
 * <p>Beside each permit, the request adds a <i>loan record</i> to a second counter in the same
 * store call, and removes that at its end. So a request that is refused, on any node, can read how
 * many of the permits in its way may still come back. If that would make room, it is told to retry
 * in a second, and is not banned.
 */
final class Loans {
  /** What a request's end makes of its permits. */
  enum End {
    RETURNED,
    COUNTED,
    /** They stay charged, but bring no ban. */
    UNKNOWN
  }

  private final Charge[] inFlight;
  private final Charge[] unconfirmed;

  /** A caller that borrows nothing, as one from Java, only reads the records. */
  Loans(CompiledRule compiled, Charge[] permits, boolean borrows) {
    inFlight = new Charge[permits.length];
    Charge[] unconfirmed = AppliedRule.NO_CHARGES;
    for (int i = 0; i < permits.length; i++) {
      Charge permit = permits[i];
      LoanCounters counters = compiled.loanCounters(permit.counter());
      long cost = borrows ? permit.cost() : 0;
      inFlight[i] = new Charge(counters.inFlight(), permit.client(), cost);
      if (counters.unconfirmed() != null) {
        var loanRecord = new Charge(counters.unconfirmed(), permit.client(), cost);
        unconfirmed = Charges.concat(unconfirmed, loanRecord);
      }
    }
    this.unconfirmed = unconfirmed;
  }

  /** The records come last, so that they are given back last. */
  Charge[] addTo(Charge[] charges) {
    return Charges.concat(Charges.concat(charges, inFlight), unconfirmed);
  }

  boolean isLoanRecord(Charge charge) {
    return isInFlightRecord(charge) || Arrays.asList(unconfirmed).contains(charge);
  }

  boolean isInFlightRecord(Charge charge) {
    return Arrays.asList(inFlight).contains(charge);
  }

  /** After a refusal: marks each limit that would have room without the requests in flight. */
  void markHeldBack(Charge[] charges) {
    for (int i = 0; i < inFlight.length; i++) {
      Charge permits = charges[i];
      permits.reportHeldByLoans(
          isComparable(inFlight[i], permits) && permits.fitsWithout(inFlight[i].used()));
    }
  }

  /** How many used permits of the limit at this index are not known to count. */
  long unconfirmed(int index, Charge permits) {
    if (index >= unconfirmed.length) {
      return 0;
    }
    // Where an outage hides the records, any of the permits may be on loan.
    return isComparable(inFlight[index], permits) && isComparable(unconfirmed[index], permits)
        ? Math.max(inFlight[index].used(), unconfirmed[index].used())
        : permits.used();
  }

  private static boolean isComparable(Charge loanRecord, Charge permits) {
    return loanRecord.isReported() && loanRecord.isShare() == permits.isShare();
  }
}
