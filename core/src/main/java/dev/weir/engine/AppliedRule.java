package dev.weir.engine;

import dev.weir.ban.Bans;
import dev.weir.breaker.CallResult;
import dev.weir.http.Refusal;
import dev.weir.http.Refusal.Cause;
import dev.weir.rate.Charges;
import dev.weir.rate.CompiledLimits;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rule applied to one request, call or message. It knows whom the rule counts and at what cost,
 * makes the charges for the store, and keeps what has been taken, so that all of it can be given
 * back. If the rule refuses, it has the cause and the time to wait. Times are in microseconds.
 */
public sealed class AppliedRule permits HttpAppliedRule, SocketLimiter.AppliedToMessage {
  static final Charge[] NO_CHARGES = {};

  private static final long GUESSED_RETRY_MICROS = 1_000_000;

  final CompiledRule compiled;
  final CompiledLimits limits;
  final String client;
  final long cost;

  /** The rule's {@code wait}, or a Java caller's timeout. */
  final long longestWait;

  /** One for each limit, and then those for bans, loans and the like. */
  Charge[] charges = NO_CHARGES;

  /** Null while nothing has to be given back at the end. */
  @Nullable HeldResources held;

  private final @Nullable BanCheck banCheck;
  private @Nullable Loans loans;
  private boolean hasReservedTurns;
  private boolean isSkipped;
  private boolean isCounted;
  private @Nullable Cause cause;
  private long retryIn;

  AppliedRule(
      CompiledRule compiled, CompiledLimits limits, String client, long cost, long longestWait) {
    this.compiled = compiled;
    this.limits = limits;
    this.client = client;
    this.cost = cost;
    this.longestWait = longestWait;
    Bans bans = compiled.components.bans;
    this.banCheck = bans == null ? null : new BanCheck(bans, client);
    if (compiled.mode == Mode.OFF) {
      skip();
    }
  }

  /** For a rule that matches and asks nothing. */
  static AppliedRule skipped(CompiledRule compiled) {
    var rule = new AppliedRule(compiled, compiled.plans().of(null), "", 0, 0);
    rule.skip();
    return rule;
  }

  /** Leaves the rule out of the pipeline, and out of the count of what it has allowed. */
  final void skip() {
    isSkipped = true;
    isCounted = true;
  }

  final boolean isSkipped() {
    return isSkipped;
  }

  final Mode mode() {
    return compiled.mode;
  }

  final boolean isEnforced() {
    return !isSkipped && mode() != Mode.SHADOW;
  }

  final boolean needsEnd() {
    return held != null || isLoan();
  }

  final boolean needsResponse() {
    return needsEnd() || compiled.fallback.canAnswerFailure();
  }

  /** Whether the permits come back unless the status is one that {@code count} lists. */
  boolean isLoan() {
    return false;
  }

  /** Whether a charge of a loan is among those that then come back. */
  boolean comesBack(Charge charge) {
    return true;
  }

  /** Whether a refusal counts towards a ban. */
  boolean countsTowardsBan() {
    return true;
  }

  /** Called once when the request has passed all of its rules. */
  void onAllowed() {}

  /** What an operator may see of the client. */
  String label() {
    return compiled.label(client);
  }

  /** Whose share of something scarce this uses. Of a Java caller only the key is known. */
  String sender() {
    return client;
  }

  /** What tells one sender's waits for a slot apart. */
  final String queueKey() {
    return compiled.keys.tellsClientsApart() ? client : sender();
  }

  /** The {@link Charge#address()} of all that is counted for the client. */
  @Nullable String address() {
    return null;
  }

  void beginHolding() {
    if (compiled.components.areHeld()) {
      held = new HeldResources(compiled.components, client, true);
    }
  }

  /** Each attempt has charges of its own. */
  void makeCharges(Store store) {
    charges = limits.charges(client, cost);
    hasReservedTurns = false;
    if (compiled.rule().count() != null && limits != compiled.plans().messages()) {
      loans = new Loans(compiled, charges, isLoan());
    }
    if (banCheck != null) {
      charges = banCheck.addTo(charges, store);
    }
    if (loans != null) {
      charges = loans.addTo(charges);
    }
  }

  /** Lets the charges that did not fit take a turn this far ahead. */
  final void reserveTurns(long ahead) {
    hasReservedTurns = true;
    for (int i = 0; i < charges.length; i++) {
      if (!charges[i].fits()) {
        charges[i] = charges[i].reserving(ahead);
      }
    }
  }

  /** What is still to be asked of the store: the lease, and the permits or only the turns. */
  final Charge[] wantedCharges(boolean turnsOnly) {
    Charge[] permits = hasReservedTurns ? untaken(turnsOnly) : charges;
    Charge lease = held == null ? null : held.wantedLease();
    Charge[] wanted = lease == null ? permits : Charges.concat(permits, lease);
    String address = address();
    for (int i = 0; address != null && i < wanted.length; i++) {
      wanted[i].from(address);
    }
    return wanted;
  }

  private Charge[] untaken(boolean turns) {
    return Stream.of(charges)
        .filter(c -> !c.isTaken() && (c.longestWait() > 0 || isLoanRecord(c)) == turns)
        .toArray(Charge[]::new);
  }

  private boolean isLoanRecord(Charge charge) {
    return loans != null && loans.isLoanRecord(charge);
  }

  /** The store has taken all that was wanted. */
  final void chargesTaken() {
    if (held != null) {
      held.keepLease();
    }
    if (banCheck != null) {
      banCheck.see(NO_CHARGES, null);
    }
  }

  /** The store has taken nothing. Returns this rule's wait: 0 if it was not the reason. */
  final long chargesRefused() {
    if (loans != null) {
      loans.markHeldBack(charges);
    }
    if (banCheck != null) {
      banCheck.see(charges, loans);
    }
    Charge slowest = charges.length == 0 ? null : charges[Charges.slowest(charges)];
    Charge lease = held == null ? null : held.wantedLease();
    if (lease != null && (slowest == null || lease.retryIn() > slowest.retryIn())) {
      refuse(causeOf(lease, Cause.IN_FLIGHT), lease.retryIn());
    } else if (slowest != null) {
      refuse(causeOf(slowest, Cause.LIMIT), slowest.retryIn());
    } else {
      retryIn = 0;
    }
    return retryIn;
  }

  private static Cause causeOf(Charge unfit, Cause ifCounted) {
    if (unfit.hasTooManyKeys()) {
      return Cause.KEYS;
    }
    return unfit.isUnavailable() ? Cause.STORE : ifCounted;
  }

  final boolean isKnownToBeBanned() {
    return banCheck != null && banCheck.isKnownToBeBanned();
  }

  final boolean isBanned(Store store) {
    return banCheck != null && banCheck.bannedFor(store) > 0;
  }

  /** Counts a refusal towards a ban. Returns how long the client is banned after that. */
  final long bannedAfterRefusal(Store store) {
    long known = banCheck == null ? 0 : banCheck.bannedFor(store);
    if (banCheck == null || known > 0 || mode() != Mode.ENFORCE || !countsTowardsBan()) {
      return known;
    }
    long fresh = banCheck.strike(store, address());
    if (fresh > 0) {
      compiled.stats.banned(Duration.of(fresh, ChronoUnit.MICROS), label());
    }
    return fresh;
  }

  final AppliedRule refuse(Cause cause, long retryIn) {
    this.cause = cause;
    this.retryIn = retryIn;
    return this;
  }

  /** For where nobody knows when there will be room, as in a full bulkhead. */
  final AppliedRule refuseForNow(Cause cause) {
    return refuse(cause, GUESSED_RETRY_MICROS);
  }

  /** For a rule that has refused: whether limits of a day or more are the only reason. */
  final boolean lacksOnlyQuota() {
    return cause == Cause.LIMIT
        && Stream.of(charges).allMatch(each -> each.fits() || each.counter().limit().isQuota());
  }

  public final Charge[] charges() {
    return charges;
  }

  /** For a rule that has refused: how long to wait. */
  public final long retryIn() {
    return retryIn;
  }

  /** For a rule that has refused: why. */
  public final Cause cause() {
    return Objects.requireNonNull(cause);
  }

  /** Both, with the wait in whole seconds. */
  final Refusal refusal() {
    return new Refusal(
        compiled.rule().name(),
        cause(),
        retryIn == Charge.NEVER
            ? Optional.empty()
            : Optional.of(Duration.ofSeconds(Charges.seconds(retryIn))));
  }

  /** Adds to the rule's statistics, unless this request is in them already. */
  final void countAllowed() {
    if (!isCounted) {
      isCounted = true;
      compiled.stats.allowed.increment();
      onAllowed();
    }
  }

  /** {@code step} is the fallback step that answered, if one did. */
  final void countRefused(@Nullable String step) {
    if (mode() != Mode.SHADOW) {
      Charge first = charges.length == 0 ? null : charges[0];
      compiled.stats.refused(cause(), step, client, first, this::label);
    } else if (!isCounted) {
      compiled.stats.wouldRefuse(cause(), client, null, this::label);
    }
    isCounted = true;
  }

  /** Leaves this out of the statistics, unless it is refused for real. */
  final void countNever() {
    isCounted = true;
  }

  /** Tells the breaker how a call has gone whose work still holds its slot. */
  public final void report(CallResult result) {
    if (held != null) {
      held.endBreakerCall(result);
    }
  }

  /** Lets go of all that is held. Only the first call counts. */
  public final void end(CallResult result) {
    HeldResources resources = held;
    held = null;
    if (resources != null) {
      resources.end(result);
    }
  }

  /** These receipts, and all of this rule's. */
  final Charge[] addReceipts(Charge[] receipts) {
    return addReceipts(receipts, charge -> true);
  }

  private Charge[] addReceipts(Charge[] receipts, Predicate<Charge> isWanted) {
    Charge[] all = receipts;
    for (Charge charge : charges) {
      all = charge.isTaken() && isWanted.test(charge) ? Charges.concat(all, charge) : all;
    }
    return all;
  }

  /** These receipts, and those of this rule's that go back when its loan ends in this way. */
  final Charge[] addLoans(Charge[] receipts, Loans.End end) {
    return addReceipts(
        receipts,
        switch (end) {
          case RETURNED -> this::comesBack;
          case COUNTED -> this::isLoanRecord;
          case UNKNOWN -> charge -> loans != null && loans.isInFlightRecord(charge);
        });
  }
}
