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

/** Holds a store's counters to the deadline, and begins and ends its outages. */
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
  private final ExhaustedClients spent;
  private final RefusalCache refusals;

  /** {@code spent} and {@code refusals} hear of each answer. */
  TimeLimitedCharges(
      RemoteStore remote, Duration timeout, ExhaustedClients spent, RefusalCache refusals) {
    this.remote = remote;
    this.timeoutNanos = timeout.toNanos();
    this.spent = spent;
    this.refusals = refusals;
  }

  void greet() {
    var patience = new StoreDeadline(Math.max(timeoutNanos, START_NANOS), System::nanoTime);
    ask(Action.TAKE, probeCharge("start"), patience);
  }

  /** Reports the store's answer to the charges, which are of one slot. */
  Answer ask(Action action, Charge[] charges, StoreDeadline patience) {
    String client = charges[0].client();
    Object server = remote.server(client);
    boolean isLate = patience.isSpent();
    if (outages.isDown(server) || (isLate && action != Action.REFUND)) {
      return Answer.NONE;
    }
    // The store gets copies, since it may answer after the caller has gone on.
    var copies = new Charge[charges.length];
    for (int i = 0; i < copies.length; i++) {
      copies[i] = charges[i].copy();
    }
    boolean hadTime = patience.isAmple();
    long sentAt = System.nanoTime();
    try {
      boolean fit = await(action, copies, patience);
      outages.answered(server, sentAt);
      for (int i = 0; i < copies.length; i++) {
        charges[i].reportAsOf(copies[i], 0);
        spent.see(copies[i]);
        if (action == Action.REFUND || copies[i].isTaken()) {
          refusals.changed(copies[i]);
        }
      }
      return fit ? Answer.FIT : Answer.REFUSED;
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      // Running out of what earlier steps have left over says nothing about the server.
      if (hadTime || !(isLate || e instanceof TimeoutException)) {
        outages.failed(server, client, sentAt, StoreDeadline.explain(e));
      }
      return Answer.NONE;
    }
  }

  private boolean await(Action action, Charge[] charges, StoreDeadline patience)
      throws ExecutionException, TimeoutException {
    Future<Boolean> answer = remote.send(action, charges);
    try {
      return patience.await(answer);
    } finally {
      if (action != Action.REFUND && !answer.isDone()) { // A refund is still worth sending late.
        answer.cancel(true);
      }
    }
  }

  private boolean probe(String client) {
    try {
      return await(Action.TAKE, probeCharge(client), patience());
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      outages.stillDown(StoreDeadline.explain(e));
      return false;
    }
  }

  private static Charge[] probeCharge(String client) {
    return new Charge[] {new Charge(PROBE, client, 1)};
  }

  /** A whole {@code store-timeout}. */
  StoreDeadline patience() {
    return new StoreDeadline(timeoutNanos, System::nanoTime);
  }
}
