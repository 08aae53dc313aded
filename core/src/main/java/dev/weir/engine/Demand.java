package dev.weir.engine;

import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rate.Charges;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import java.time.Duration;
import java.util.Optional;

/** What one rule asks of one request. A rule that lets the request by has no charges. */
final class Demand {
  static final Charge[] NOTHING = {};

  final Guard guard;
  final Charge[] charges;

  Demand(Guard guard, Charge[] charges) {
    this.guard = guard;
    this.charges = charges;
  }

  Mode mode() {
    return guard.rule().mode();
  }

  /** The longest wait of the charges, in microseconds. */
  long retryIn() {
    return charges[Charges.slowest(charges)].retryIn();
  }

  /** Why this demand, which was not met, refuses. The wait is in whole seconds. */
  Refusal refusal() {
    String rule = guard.rule().name();
    if (mode() == Mode.DEGRADE) {
      return new Refusal(rule, Refusal.Cause.DEGRADED, Optional.of(Guard.DEGRADED_WAIT));
    }
    Charge slowest = charges[Charges.slowest(charges)];
    long wait = slowest.retryIn();
    return new Refusal(
        rule,
        slowest.isUnavailable() ? Refusal.Cause.STORE : Refusal.Cause.LIMIT,
        wait == Charge.NEVER
            ? Optional.empty()
            : Optional.of(Duration.ofSeconds(Charges.seconds(wait))));
  }

  Reply answer(Request request, Refusal refusal) {
    String policy =
        charges.length == 0 ? refusal.rule() : guard.rate().names().get(Charges.slowest(charges));
    return guard.fallback().answer(request, refusal, policy);
  }
}
