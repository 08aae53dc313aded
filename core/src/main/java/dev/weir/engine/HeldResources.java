package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.BreakerCall;
import dev.weir.breaker.CallResult;
import dev.weir.breaker.Sender;
import dev.weir.concurrency.Bulkhead;
import dev.weir.rate.BandwidthLimiter;
import dev.weir.store.Charge;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What one request holds under one rule until it ends: a lease, a slot and a breaker's call. */
final class HeldResources {
  final RuleComponents of;
  final @Nullable Charge lease;
  final BandwidthLimiter.@Nullable Flow flow;
  @Nullable BreakerCall breakerCall;
  boolean isBreakerCallWatched;
  boolean isFlowWatched;

  private final AtomicBoolean hasEnded = new AtomicBoolean();
  private @Nullable Runnable endLease;
  private boolean isLeaseOnly;
  private boolean hasSlot;
  private long began;

  HeldResources(RuleComponents of, String client, boolean hasBody) {
    this.of = of;
    this.lease = of.leases == null ? null : new Charge(of.leases.counter(), client, 1);
    this.flow = of.bandwidth == null || !hasBody ? null : of.bandwidth.new Flow(client);
  }

  /** For a second client of a request that has its slot under the first. */
  static HeldResources ofLease(RuleComponents of, String client) {
    var held = new HeldResources(of, client, false);
    held.isLeaseOnly = true;
    return held;
  }

  /** The lease, while it has yet to be asked of the store. */
  @Nullable Charge wantedLease() {
    return endLease == null ? lease : null;
  }

  void keepLease() {
    if (of.leases != null && lease != null && endLease == null) {
      endLease = of.leases.keep(lease);
    }
  }

  /** The bulkhead, while a slot in it is lacking. */
  @Nullable Bulkhead wantedSlot() {
    return hasSlot || isLeaseOnly ? null : of.bulkhead;
  }

  /** The breaker, while it has not let the request through. */
  @Nullable Breaker wantedBreaker() {
    return breakerCall != null || isLeaseOnly ? null : of.breaker;
  }

  /** The request has gone well, and what follows it says nothing of the service. */
  void answered() {
    endBreakerCall(CallResult.SUCCESS);
  }

  /**
   * Tells the breaker who has made the call.
   *
   * @param mayRefuse whether the request can still go through the breaker again, as that sender's
   */
  void identify(Sender sender, boolean mayRefuse) {
    BreakerCall call = breakerCall;
    if (call != null && mayRefuse && of.breaker != null && !of.breaker.isClosedFor(sender)) {
      endBreakerCall(CallResult.NEUTRAL);
      isBreakerCallWatched = false;
    } else if (call != null) {
      call.identify(sender);
    }
  }

  void gotSlot(Bulkhead bulkhead) {
    hasSlot = true;
    began = bulkhead.now();
  }

  /** Gives up the slot and the breaker's call for the time of a wait. */
  void releaseForWait() {
    leave(CallResult.NEUTRAL);
    isBreakerCallWatched = false;
  }

  /** The breaker hears first, so that the waiter who gets the slot finds it open if it now is. */
  private void leave(CallResult result) {
    try {
      endBreakerCall(result);
    } finally {
      freeSlot(result);
    }
  }

  void endBreakerCall(CallResult result) {
    BreakerCall held = breakerCall;
    breakerCall = null;
    if (held != null) {
      held.end(result);
    }
  }

  private void freeSlot(CallResult result) {
    if (hasSlot && of.bulkhead != null) {
      hasSlot = false;
      if (result == CallResult.NEUTRAL) {
        of.bulkhead.leave();
      } else {
        of.bulkhead.leave(began, result == CallResult.FAILURE);
      }
    }
  }

  private void freeLease() {
    if (lease != null && lease.isTaken()) {
      keepLease(); // The store may have thrown after it took the lease.
    }
    if (endLease != null) {
      endLease.run();
    }
  }

  /**
   * Gives everything back, and throws nothing. Safe from any thread; only the first call counts.
   */
  void end(CallResult result) {
    if (hasEnded.getAndSet(true)) {
      return;
    }
    Completion.run(() -> leave(result));
    Completion.run(this::freeLease);
    if (flow != null) {
      Completion.run(flow::end);
    }
  }
}
