package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.CallResult;
import dev.weir.breaker.Sender;
import dev.weir.rule.Mode;
import dev.weir.spi.Outcome;
import dev.weir.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * One request, call or message while the {@link Pipeline} decides it: the rules that apply, and the
 * time that it has left. An HTTP request may be run several times, each time with more rules.
 *
 * <p>The methods that subclasses override are all that differs between HTTP, WebSocket and Java.
 */
class Admission {
  private static final long NOT_WAITING = Long.MIN_VALUE;

  final Services services;

  /** The stages to go through, one of {@link Stage}'s constants. */
  Stage[] stages;

  /** The store, with one {@code store-timeout} for all calls. */
  Store store;

  private AppliedRules rules = AppliedRules.NONE;

  /** How many of the rules earlier runs have admitted. */
  private int admitted;

  /** How many of those the application has run for, so that a refusal leaves them charged. */
  private int kept;

  private long waitingSince = NOT_WAITING;

  Admission(Services services, Stage[] stages) {
    this.services = services;
    this.stages = stages;
    this.store = services.store.forOneRequest();
  }

  /** Whether something other than the store refuses the rule's permits. If so, it has the cause. */
  boolean refusesBeforeCharge(AppliedRule rule) {
    return false;
  }

  /** Whom this rule's breaker counts the call under; null for no client. */
  @Nullable Sender sender(AppliedRule rule, Breaker breaker) {
    return null;
  }

  /** May wait, while nothing of this run is taken. Returns whether to try all stages again. */
  boolean awaitRetry(AppliedRule refused) {
    return false;
  }

  /** Counts a refusal that stands. Returns whether the request goes on without that rule. */
  boolean answerRefusal(AppliedRule refused) {
    refused.countRefused(null);
    return false;
  }

  /** Called once for each run, whatever is thrown. */
  void endRun(boolean isAdmitted) {
    admitted = isAdmitted ? rules.size() : kept;
    if (!isAdmitted) {
      unkept().undo(store);
    }
  }

  final void add(AppliedRule rule) {
    rules = rules.plus(rule);
  }

  /** Starts over with this one rule. Nothing may be held. */
  final void replaceWith(AppliedRule rule) {
    rules = AppliedRules.NONE.plus(rule);
  }

  final AppliedRules rules() {
    return rules;
  }

  final AppliedRules undecided() {
    return rules.from(admitted);
  }

  /** The undecided rules whose refusal counts. */
  final AppliedRules enforced() {
    return undecided().where(AppliedRule::isEnforced);
  }

  /** Those, and the enforced rules of earlier runs. */
  final AppliedRules allEnforced() {
    return rules.where(AppliedRule::isEnforced);
  }

  final AppliedRules shadows() {
    return rules.where(rule -> rule.mode() == Mode.SHADOW && !rule.isSkipped());
  }

  /** The rules whose permits a refusal gives back. */
  final AppliedRules unkept() {
    return rules.from(kept);
  }

  /** Lets the request go on without a rule that has refused it. */
  final void skip(CompiledRule compiled) {
    unkept().where(rule -> rule.compiled == compiled).undo(store); // if an earlier run admitted it
    rules.where(rule -> rule.compiled == compiled).forEach(AppliedRule::skip);
  }

  /** The application has run for all rules so far. */
  final void keepCharges() {
    kept = rules.size();
  }

  final void countAllowed() {
    for (int i = 0; i < rules.size(); i++) {
      rules.get(i).countAllowed();
    }
  }

  /**
   * For an exception between runs, as from reading a body. The rules from this index on give back
   * what they hold or have lent. Their other permits stay charged, so that limits bound such
   * requests. A rule that was not admitted is forgotten, and applies again to a later dispatch.
   */
  final void abandon(int from) {
    AppliedRules recent = rules.from(from);
    rules = rules.upTo(admitted);
    kept = Math.min(kept, admitted);
    recent.forEach(rule -> rule.end(CallResult.NEUTRAL));
    AppliedRules loans = recent.where(AppliedRule::isLoan);
    Completion.run(
        mayHold() ? () -> loans.undo(store) : () -> loans.settleLoans(Outcome.UNKNOWN, store));
  }

  final boolean mayHold() {
    return stages == Stage.ALL;
  }

  /** The microseconds left of this rule's {@code wait}. All waits of a request count together. */
  long waitLeft(AppliedRule rule) {
    if (rule.longestWait == 0) {
      return 0;
    }
    long now = services.waiters.now();
    waitingSince = waitingSince == NOT_WAITING ? now : waitingSince;
    return Math.max(0, rule.longestWait - (now - waitingSince));
  }

  /** When that wait is over, once {@link #waitLeft} has been asked. */
  final long waitEnd(AppliedRule rule) {
    return waitingSince + rule.longestWait;
  }
}
