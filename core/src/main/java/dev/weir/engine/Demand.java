package dev.weir.engine;

import dev.weir.breaker.Result;
import dev.weir.http.Refusal;
import dev.weir.http.Refusal.Cause;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rate.Charges;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one rule asks of one request or call, and what that has been given so far. */
public final class Demand {
  static final Charge[] NOTHING = {};

  final Guard guard;
  final String client;
  private final long cost;

  /** In microseconds, over all that the request waits for. */
  final long longestWait;

  Charge[] charges = NOTHING;
  @Nullable Hold hold;

  /** False where the container drops what the application writes, as for HEAD. */
  boolean hasBody = true;

  private boolean hasReserved;
  private @Nullable Cause cause;
  private long retryIn;

  Demand(Guard guard, String client, long cost, long longestWait) {
    this.guard = guard;
    this.client = client;
    this.cost = cost;
    this.longestWait = longestWait;
  }

  /** For a rule that matches and asks nothing. */
  Demand(Guard guard) {
    this(guard, "", 0, 0);
  }

  Mode mode() {
    return guard.rule().mode();
  }

  void openHold() {
    if (guard.protections.areHeld()) {
      hold = new Hold(guard.protections, client, hasBody);
    }
  }

  /** Makes fresh charges. */
  void ask() {
    charges = guard.rate().charges(client, cost);
    hasReserved = false;
  }

  /** All that a rule with only limits asks: returns null, or this if it is not met. */
  @Nullable Demand chargeAlone(Store store) {
    ask();
    if (store.charge(charges)) {
      return null;
    }
    readCharges();
    return this;
  }

  /** Lets the charges that did not fit take a turn this far ahead. */
  void reserve(long ahead) {
    hasReserved = true;
    for (int i = 0; i < charges.length; i++) {
      if (!charges[i].fits()) {
        charges[i] = charges[i].reserving(ahead);
      }
    }
  }

  /** What is still to be asked of the store: the lease, and the permits or only the turns. */
  Charge[] wanted(boolean turnsOnly) {
    Charge[] permits =
        hasReserved
            ? Stream.of(charges)
                .filter(c -> !c.isTaken() && (c.longestWait() > 0) == turnsOnly)
                .toArray(Charge[]::new)
            : charges;
    Charge lease = hold == null ? null : hold.wantedLease();
    return lease == null ? permits : Charges.concat(permits, lease);
  }

  /** Notes what the store said, and returns the wait: 0 if this demand was no reason to refuse. */
  long readCharges() {
    Charge slowest = charges.length == 0 ? null : charges[Charges.slowest(charges)];
    Charge lease = hold == null ? null : hold.wantedLease();
    if (lease != null && (slowest == null || lease.retryIn() > slowest.retryIn())) {
      refuse(lease.isUnavailable() ? Cause.STORE : Cause.IN_FLIGHT, lease.retryIn());
    } else if (slowest != null) {
      refuse(slowest.isUnavailable() ? Cause.STORE : Cause.LIMIT, slowest.retryIn());
    } else {
      retryIn = 0;
    }
    return retryIn;
  }

  Demand refuse(Cause cause, long retryIn) {
    this.cause = cause;
    this.retryIn = retryIn;
    return this;
  }

  public Charge[] charges() {
    return charges;
  }

  /** The wait of a demand that was not met, in microseconds. */
  public long retryIn() {
    return retryIn;
  }

  /** Why this demand was not met. The wait is in whole seconds. */
  public Refusal refusal() {
    return new Refusal(
        guard.rule().name(),
        Objects.requireNonNull(cause),
        retryIn == Charge.NEVER
            ? Optional.empty()
            : Optional.of(Duration.ofSeconds(Charges.seconds(retryIn))));
  }

  Reply answer(Request request, Refusal refusal) {
    String policy =
        cause == Cause.LIMIT ? guard.rate().names().get(Charges.slowest(charges)) : refusal.rule();
    return guard.fallback().answer(request, refusal, policy);
  }

  /** Lets go of all that is held. Only the first call counts. */
  public void end(Result result) {
    Hold held = hold;
    hold = null;
    if (held != null) {
      held.end(result);
    }
  }

  /** Makes it as if these had never been asked. */
  static void undo(List<Demand> demands, Store store) {
    Charge[] receipts = NOTHING;
    for (Demand demand : demands) {
      demand.end(Result.NEUTRAL);
      for (Charge charge : demand.charges) {
        if (charge.isTaken()) {
          receipts = Charges.concat(receipts, charge);
        }
      }
    }
    if (receipts.length > 0) {
      store.refund(receipts);
    }
  }
}
