package dev.weir.shared;

import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.RemoteStore;
import dev.weir.store.RemoteStore.Action;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/**
 * Sends charges to a shared store and waits no longer than the deadline. It tells the {@link
 * OutageMonitor} how each call went, and sends nothing to a server that is down.
 */
final class TimeLimitedCharges {
  /** A probe writes, since a replica or a full server still answers reads. */
  private static final Counter PROBE =
      new Counter("(probe)", Limit.of(Limit.MAX_COUNT, Duration.ofSeconds(1)), ZoneOffset.UTC);

  /** Loading classes and a first handshake take longer than a request may. */
  private static final long START_NANOS = Duration.ofSeconds(2).toNanos();

  /** What the store has said. */
  enum Answer {
    FIT,
    REFUSED,
    NONE
  }

  final OutageMonitor outages = new OutageMonitor(this::probe);

  private final RemoteStore remote;
  private final long timeoutNanos;
  private final ExhaustedClients exhausted;
  private final RefusalCache refusals;
  private final KeyShares keyShares;

  /** The last three are updated with each answer. */
  TimeLimitedCharges(
      RemoteStore remote,
      Duration timeout,
      ExhaustedClients exhausted,
      RefusalCache refusals,
      KeyShares keyShares) {
    this.remote = remote;
    this.timeoutNanos = timeout.toNanos();
    this.exhausted = exhausted;
    this.refusals = refusals;
    this.keyShares = keyShares;
  }

  void warmUp() {
    var deadline = new StoreDeadline(Math.max(timeoutNanos, START_NANOS), System::nanoTime);
    send(Action.TAKE, probeCharge("start"), deadline);
  }

  /** Sends charges of one slot, and reports the store's answer to them. */
  Answer send(Action action, Charge[] charges, StoreDeadline deadline) {
    String client = charges[0].client();
    Object server = remote.server(client);
    boolean isLate = deadline.isExpired();
    if (outages.isDown(server) || (isLate && action != Action.REFUND)) {
      return Answer.NONE;
    }
    // The store gets copies, since it may answer after the caller has gone on.
    var copies = new Charge[charges.length];
    for (int i = 0; i < copies.length; i++) {
      copies[i] = charges[i].copy();
    }
    boolean hadTime = deadline.hasHalfLeft();
    long sentAt = System.nanoTime();
    try {
      boolean fit = await(action, copies, deadline);
      outages.answered(server, sentAt);
      for (int i = 0; i < copies.length; i++) {
        charges[i].reportAsOf(copies[i], 0);
        exhausted.record(copies[i]);
        if (action == Action.REFUND || copies[i].isTaken()) {
          refusals.changed(copies[i]);
          keyShares.changed(copies[i]);
        }
      }
      return fit ? Answer.FIT : Answer.REFUSED;
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      // A timeout says nothing about the server if earlier calls had used most of the deadline.
      if (hadTime || !(isLate || e instanceof TimeoutException)) {
        outages.failed(server, client, sentAt, StoreDeadline.explain(e));
      }
      return Answer.NONE;
    }
  }

  private boolean await(Action action, Charge[] charges, StoreDeadline deadline)
      throws ExecutionException, TimeoutException {
    Future<Boolean> answer = remote.send(action, charges);
    // A refund is still worth sending late.
    return action == Action.REFUND ? deadline.await(answer) : deadline.awaitOrCancel(answer);
  }

  private boolean probe(String client) {
    try {
      return await(Action.TAKE, probeCharge(client), newDeadline());
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      outages.probeFailed(StoreDeadline.explain(e));
      return false;
    }
  }

  private static Charge[] probeCharge(String client) {
    return new Charge[] {new Charge(PROBE, client, 1)};
  }

  /** A whole {@code store-timeout}. */
  StoreDeadline newDeadline() {
    return new StoreDeadline(timeoutNanos, System::nanoTime);
  }
}
