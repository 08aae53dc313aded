package dev.weir.engine;

import dev.weir.ban.Bans;
import dev.weir.breaker.Result;
import dev.weir.http.Refusal;
import dev.weir.http.Refusal.Cause;
import dev.weir.rate.Charges;
import dev.weir.rate.Rate;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one rule asks of one request or call, and what that has been given so far. */
public sealed class AppliedRule permits HttpAppliedRule, MessageLimiter.MessageDemand {
  static final Charge[] NOTHING = {};

  final CompiledRule compiled;
  final Rate rate;
  final String client;
  final long cost;

  /** In microseconds, over all that the request waits for. */
  final long longestWait;

  /** One for each limit of the rate, and then any others that go with them. */
  Charge[] charges = NOTHING;

  @Nullable HeldResources hold;

  boolean isRefused;

  private final @Nullable BanCheck standing;
  private @Nullable Loans loans;
  private boolean hasReserved;
  private boolean isCounted;
  private @Nullable Cause cause;
  private long retryIn;

  AppliedRule(CompiledRule compiled, Rate rate, String client, long cost, long longestWait) {
    this.compiled = compiled;
    this.rate = rate;
    this.client = client;
    this.cost = cost;
    this.longestWait = longestWait;
    Bans bans = compiled.components.bans;
    this.standing = bans == null ? null : new BanCheck(bans, client);
  }

  /** For a rule that matches and asks nothing. */
  AppliedRule(CompiledRule compiled) {
    this(compiled, compiled.rates().of(null), "", 0, 0);
    isCounted = true;
  }

  Mode mode() {
    return compiled.rule().mode();
  }

  /** Whether the permits come back unless the answer is of a kind that counts. */
  boolean isLoan() {
    return false;
  }

  /** Whether a charge of a loan is among those that then come back. */
  boolean comesBack(Charge charge) {
    return true;
  }

  /** Whether a refusal counts towards a ban. */
  boolean mayStrike() {
    return true;
  }

  /** The request has passed all of its rules. */
  void admitted() {}

  /** What an operator may see of the client. */
  String label() {
    return compiled.label(client);
  }

  /** Whose share of the queue a wait for a slot is counted in. */
  String waiter() {
    return client;
  }

  void openHold() {
    if (compiled.components.areHeld()) {
      hold = new HeldResources(compiled.components, client, true);
    }
  }

  /** Makes fresh charges. */
  void ask(Store store) {
    charges = rate.charges(client, cost);
    hasReserved = false;
    loans = meetsLoans() ? new Loans(compiled, charges, isLoan()) : null;
    if (standing != null) {
      charges = standing.addTo(charges, store);
    }
    if (loans != null) {
      charges = loans.addTo(charges);
    }
  }

  private boolean meetsLoans() {
    return compiled.rule().count() != null && rate != compiled.rates().messages();
  }

  /** All that a rule with only limits asks: returns null, or this if it is not met. */
  @Nullable AppliedRule chargeAlone(Store store) {
    ask(store);
    if (charges.length == 1 && rate.only() != null && store == compiled.services().store()) {
      rate.chargeOnly(charges[0]); // which saves the memory store a look-up
      if (charges[0].fits()) {
        return null;
      }
    } else if (charges.length == 0 || store.charge(charges)) {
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
                .filter(c -> !c.isTaken() && (c.longestWait() > 0 || isNote(c)) == turnsOnly)
                .toArray(Charge[]::new)
            : charges;
    Charge lease = hold == null ? null : hold.wantedLease();
    return lease == null ? permits : Charges.concat(permits, lease);
  }

  private boolean isNote(Charge charge) {
    return loans != null && loans.isNote(charge);
  }

  /** The store has taken all that was wanted. */
  void granted() {
    if (hold != null) {
      hold.keepLease();
    }
    if (standing != null) {
      standing.see(NOTHING, null);
    }
  }

  /** Notes what the store said, and returns the wait: 0 if this demand was no reason to refuse. */
  long readCharges() {
    if (loans != null) {
      loans.markHeldBack(charges);
    }
    if (standing != null) {
      standing.see(charges, loans);
    }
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

  boolean isKnownToBeBanned() {
    return standing != null && standing.isKnownToBeBanned();
  }

  boolean isBanned(Store store) {
    return standing != null && standing.bannedFor(store) > 0;
  }

  /** For a request that is being refused: how long the client is banned, by this refusal too. */
  long bannedFor(Store store) {
    long known = standing == null ? 0 : standing.bannedFor(store);
    if (standing == null || known > 0 || mode() != Mode.ENFORCE || !mayStrike()) {
      return known;
    }
    long fresh = standing.strike(store);
    if (fresh > 0) {
      compiled.stats.banned(Duration.of(fresh, ChronoUnit.MICROS), label());
    }
    return fresh;
  }

  AppliedRule refuse(Cause cause, long retryIn) {
    this.cause = cause;
    this.retryIn = retryIn;
    return this;
  }

  /** Whether a Java caller who has asked for permits must stop. */
  public boolean isRefused() {
    return isRefused;
  }

  public Charge[] charges() {
    return charges;
  }

  /** The wait of a demand that was not met, in microseconds. */
  public long retryIn() {
    return retryIn;
  }

  /** Why it was not met. */
  public Cause cause() {
    return Objects.requireNonNull(cause);
  }

  /** The same, with the wait in whole seconds. */
  public Refusal refusal() {
    return new Refusal(
        compiled.rule().name(),
        cause(),
        retryIn == Charge.NEVER
            ? Optional.empty()
            : Optional.of(Duration.ofSeconds(Charges.seconds(retryIn))));
  }

  /** Adds this to the rule's counts, once. {@code step} is the fallback that answered, if any. */
  void count(boolean isMet, @Nullable String step) {
    if (isCounted && (isMet || mode() == Mode.SHADOW)) {
      return;
    }
    isCounted = true;
    if (isMet) {
      compiled.stats.allowed.increment();
      admitted();
    } else if (mode() == Mode.SHADOW) {
      compiled.stats.wouldRefuse(cause(), client, null, this::label);
    } else {
      compiled.stats.refused(
          cause(), step, client, charges.length == 0 ? null : charges[0], this::label);
    }
  }

  /** Leaves it out of the counts of what was allowed. */
  void countNever() {
    isCounted = true;
  }

  /** Tells the breaker how a call has gone whose work still holds its slot. */
  public void report(Result result) {
    if (hold != null) {
      hold.endTicket(result);
    }
  }

  /** Lets go of all that is held. Only the first call counts. */
  public void end(Result result) {
    HeldResources held = hold;
    hold = null;
    if (held != null) {
      held.end(result);
    }
  }

  /** These receipts, and those of the demand's that go back at the end of a loan. */
  Charge[] addLoans(Charge[] receipts, Loans.End end) {
    return addReceipts(
        receipts,
        switch (end) {
          case RETURNED -> this::comesBack;
          case COUNTED -> this::isNote;
          case UNKNOWN -> charge -> loans != null && loans.isInFlightNote(charge);
        });
  }

  private Charge[] addReceipts(Charge[] receipts, Predicate<Charge> isWanted) {
    Charge[] all = receipts;
    for (Charge charge : charges) {
      all = charge.isTaken() && isWanted.test(charge) ? Charges.concat(all, charge) : all;
    }
    return all;
  }

  /** Makes it as if these had never been asked. */
  static void undo(List<? extends AppliedRule> demands, Store store) {
    Charge[] receipts = NOTHING;
    for (AppliedRule demand : demands) {
      demand.end(Result.NEUTRAL);
      receipts = demand.addReceipts(receipts, charge -> true);
    }
    if (receipts.length > 0) {
      store.refund(receipts);
    }
  }
}
