package dev.weir.engine;

import dev.weir.cache.CacheLookup;
import dev.weir.concurrency.FinishingRequests;
import dev.weir.fallback.internal.FallbackChain;
import dev.weir.fallback.internal.WaitingRoom;
import dev.weir.fallback.internal.WaitingRoom.Ticket;
import dev.weir.http.Refusal;
import dev.weir.http.Refusal.Cause;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rate.Charges;
import dev.weir.rule.Mode;
import dev.weir.rule.internal.BuiltInStep;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A rule applied to an HTTP request. Beyond what it does for a Java call, it has fallback steps,
 * may lend its permits until the status is known, and checks a waiting room's ticket.
 */
final class HttpAppliedRule extends AppliedRule {
  /** A body may give a key several values. Each is counted, but only the first takes a slot. */
  final boolean isExtraKey;

  final @Nullable CacheLookup cacheLookup;

  private final Caller caller;
  private final CompiledCondition matched;
  private @Nullable Ticket ticket;

  /** Reads the marks of the client's finishing requests, in the same store call as the rest. */
  private @Nullable Charge marks;

  /** For an extra key, {@code first} is the same rule under the first. */
  HttpAppliedRule(
      CompiledRule compiled,
      Caller caller,
      CompiledCondition matched,
      String client,
      @Nullable AppliedRule first,
      Store store) {
    super(
        compiled,
        first != null ? first.limits : compiled.plans().of(caller, matched),
        client,
        compiled.keys.cost(caller),
        compiled.longestWait);
    this.caller = caller;
    this.matched = matched;
    this.isExtraKey = first != null;
    this.cacheLookup =
        compiled.cache != null && hasSteps() ? compiled.cache.lookUp(caller, client, store) : null;
    if (isExtraKey) {
      countNever();
    }
  }

  /** Whether the rule's fallback steps apply. */
  boolean hasSteps() {
    return mode() != Mode.SHADOW && !isExtraKey;
  }

  @Override
  boolean isLoan() {
    return compiled.rule().count() != null;
  }

  @Override
  boolean comesBack(Charge charge) {
    return compiled.room == null || !compiled.room.isRedemption(charge);
  }

  /** The waiting room's page asks again by itself. */
  @Override
  boolean countsTowardsBan() {
    return ticket == null;
  }

  @Override
  String label() {
    return compiled.keys.label(client, caller, matched);
  }

  @Override
  String sender() {
    return caller.sender();
  }

  @Override
  @Nullable String address() {
    return compiled.keys.address(caller);
  }

  @Override
  void beginHolding() {
    RuleComponents components = compiled.components;
    if (components.areHeld()) {
      // The container drops what the application writes for a HEAD.
      boolean hasBody = components.bandwidth == null || !caller.request().method().equals("HEAD");
      held =
          isExtraKey
              ? HeldResources.ofLease(components, client)
              : new HeldResources(components, client, hasBody);
    }
  }

  @Override
  void makeCharges(Store store) {
    makePermitCharges(store);
    marks = finishingMark(0);
    if (marks != null) {
      charges = Charges.concat(charges, marks);
    }
  }

  /** A charge of the client's marks, if the request has a lease or a loan in the store. */
  @Nullable Charge finishingMark(long cost) {
    FinishingRequests finishing = compiled.components.finishing;
    return finishing != null
            && mode() == Mode.ENFORCE
            && (isLoan() || compiled.components.leases != null)
        ? new Charge(finishing.marks(), client, cost).from(address())
        : null;
  }

  /** After a refusal: whether a request that is about to end may be the reason. */
  boolean mayFitSoon() {
    return compiled.components.finishing != null
        && mode() == Mode.ENFORCE
        && !isKnownToBeBanned()
        && (meetsMark() || isHandshakeWithoutRoom());
  }

  boolean meetsMark() {
    return (cause() == Cause.IN_FLIGHT || (cause() == Cause.LIMIT && isLoan()))
        && marks != null
        && marks.used() > 0;
  }

  private boolean isHandshakeWithoutRoom() {
    return (cause() == Cause.IN_FLIGHT || (cause() == Cause.BUSY && longestWait == 0))
        && caller.request().header("Sec-WebSocket-Version") != null;
  }

  private void makePermitCharges(Store store) {
    WaitingRoom room = compiled.room;
    if (room == null || !hasSteps()) {
      super.makeCharges(store);
      return;
    }
    String shown = room.ticketText(caller.request());
    // The ban comes first, whose answer is remembered, or made-up tickets would flood the store.
    ticket = shown == null || isBanned(store) ? null : room.check(shown, caller, client, store);
    super.makeCharges(store);
    charges = room.charges(charges, client, cost, ticket);
  }

  @Override
  void onAllowed() {
    if (ticket != null && compiled.room != null) {
      compiled.room.admitted(
          ticket, caller, client, cost, compiled.services().store().forOneRequest());
    }
  }

  String clientAddress() {
    return caller.client();
  }

  Request request() {
    return caller.request();
  }

  /** The answer to a refusal: that of the first fallback step that has one, or the plain one. */
  Reply fallBack(Refusal refusal, HttpExchange exchange) {
    String policy =
        refusal.cause() == Cause.LIMIT ? limits.name(Charges.slowest(charges)) : refusal.rule();
    return compiled.fallback.answer(
        caller.request(),
        refusal,
        policy,
        step -> {
          if (step.isWaitingRoom()) {
            return queue(refusal, exchange.unkept(), exchange.store);
          }
          // What a filter has answered on the way is most often a 401 or a 403.
          return exchange.wasAnsweredBefore() ? Optional.empty() : replay(step);
        });
  }

  /** The answer in the place of an application that has failed, if the rule has one. */
  @Nullable Reply replyToFailure(@Nullable Throwable thrown) {
    Reply reply = compiled.fallback.answerFailure(this::replay);
    if (reply != null) {
      compiled.stats.failuresCovered(String.valueOf(reply.header(FallbackChain.HEADER)), thrown);
    }
    return reply;
  }

  private Optional<Reply> replay(BuiltInStep step) {
    return cacheLookup == null
        ? Optional.empty()
        : cacheLookup.replay(step == BuiltInStep.SHARED_CACHE);
  }

  /** A new turn is only for a request that nothing else has refused. */
  private Optional<Reply> queue(Refusal refusal, List<AppliedRule> all, Store store) {
    WaitingRoom room = compiled.room;
    if (room == null || isExtraKey || refusal.cause() != Cause.LIMIT) {
      return Optional.empty();
    }
    List<Charge> unfit =
        all.stream().flatMap(rule -> Stream.of(rule.charges)).filter(c -> !c.fits()).toList();
    if (!unfit.stream().allMatch(room::helpsWith)) {
      return Optional.empty();
    }
    if (ticket != null && unfit.stream().noneMatch(room::isRedemption)) {
      return Optional.of(room.remind(caller.request(), refusal, ticket, cost, retryIn()));
    }
    Charge bucket = Stream.of(charges).filter(room::helpsWith).findFirst().orElseThrow();
    return room.issue(caller, refusal, bucket, cost, store);
  }
}
