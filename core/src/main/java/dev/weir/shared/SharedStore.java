package dev.weir.shared;

import dev.weir.observe.Notice;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.RemoteShelves;
import dev.weir.store.RemoteStore;
import dev.weir.store.RemoteStore.Action;
import dev.weir.store.Shelves;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.store.Time;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A shared store as requests see it: it answers within the timeout whatever the real one does, and
 * charges all or nothing over any number of slots.
 */
public final class SharedStore implements Store {
  /** A probe writes, since a replica or a full server still answers reads. */
  private static final Counter PROBE =
      new Counter("(probe)", Limit.of(Limit.MAX_COUNT, Duration.ofSeconds(1)), ZoneOffset.UTC);

  /** Loading classes and a first handshake take longer than a request may. */
  private static final long START_NANOS = Duration.ofSeconds(2).toNanos();

  private enum Answer {
    FIT,
    REFUSED,
    NONE
  }

  private final RemoteStore remote;
  private final long timeoutNanos;
  private final Time time;
  private final Refusals refusals;
  private final Spent spent;
  private final StandIn standIn;
  private final Outages outages = new Outages(this::probe);
  private final @Nullable ShelfGuard shelfGuard;

  /** Apart from the counters' threads, which shelves that hang must not use up. */
  private final ThreadPoolExecutor shelfPool = Daemons.pool("shelves");

  /**
   * @param local counts during an outage
   * @param time runs as the shared store's clock does
   */
  public SharedStore(Store shared, Store local, Duration timeout, Time time) {
    this.remote = shared instanceof RemoteStore own ? own : new Pooled(shared);
    this.timeoutNanos = timeout.toNanos();
    this.time = time;
    this.refusals = new Refusals(time);
    this.spent = new Spent(time);
    this.standIn = new StandIn(local, spent);
    RemoteShelves shelves = remote.remoteShelves();
    Shelves blocking = shared.shelves();
    if (shelves == null && blocking != null) {
      shelves = new PooledShelves(blocking, shelfPool);
    }
    this.shelfGuard =
        shelves == null
            ? null
            : new ShelfGuard(shelves, client -> outages.isDown(remote.server(client)));
  }

  /** Makes first contact, so that no request pays for it and a fault is logged at the start. */
  public void greet() {
    ask(
        Action.TAKE,
        probeCharge("start"),
        new Patience(Math.max(timeoutNanos, START_NANOS), System::nanoTime));
  }

  @Override
  public void prepare(List<Counter> counters) {
    remote.prepare(counters);
    standIn.prepare(counters);
  }

  @Override
  public @Nullable Shelves shelves() {
    return shelfGuard == null ? null : shelfGuard.within(this::patience);
  }

  @Override
  public Store forOneRequest() {
    return new OneRequest();
  }

  private final class OneRequest implements Store {
    private final Patience patience = patience();

    @Override
    public boolean charge(Charge... charges) {
      return take(charges, patience);
    }

    @Override
    public void refund(Charge... receipts) {
      giveBack(receipts, patience);
    }

    @Override
    public @Nullable Shelves shelves() {
      return shelfGuard == null ? null : shelfGuard.within(() -> patience);
    }

    @Override
    public boolean isDown() {
      return outages.isAnyDown();
    }
  }

  @Override
  public boolean isDown() {
    return outages.isAnyDown();
  }

  @Override
  public void onOutage(Consumer<Boolean> listener) {
    outages.tell(listener);
  }

  @Override
  public boolean charge(Charge... charges) {
    return take(charges, patience());
  }

  private boolean take(Charge[] charges, Patience patience) {
    if (refusals.recall(charges)) {
      return false;
    }

    long askedAt = time.steady();
    boolean fit = true;
    List<Charge> unanswered = new ArrayList<>(0);
    for (Charge[] slot : bySlot(charges)) {
      Answer answer = ask(fit ? Action.TAKE : Action.READ, slot, patience);
      fit &= answer != Answer.REFUSED;
      if (answer == Answer.NONE) {
        Stream.of(slot).forEach(Charge::clear);
        unanswered.addAll(List.of(slot));
      }
    }
    if (fit && (unanswered.isEmpty() || standIn.charge(unanswered))) {
      return true;
    }
    giveBack(charges, patience);
    if (unanswered.isEmpty()) {
      refusals.remember(charges, askedAt);
    }
    return false;
  }

  @Override
  public void refund(Charge... receipts) {
    giveBack(receipts, patience());
  }

  /** Refunds those that are taken. */
  private void giveBack(Charge[] charges, Patience patience) {
    List<Charge> receipts = new ArrayList<>(0);
    for (Charge charge : charges) {
      if (charge.isTaken() && charge.isShare()) {
        standIn.refund(charge);
      } else if (charge.isTaken()) {
        receipts.add(charge);
      }
    }
    if (receipts.isEmpty()) {
      return;
    }
    for (Charge[] slot : bySlot(receipts.toArray(Charge[]::new))) {
      if (ask(Action.REFUND, slot, patience) == Answer.NONE) {
        Stream.of(slot)
            .forEach(Charge::clear); // It may have been done, so it must not be repeated.
      }
    }
  }

  private Answer ask(Action action, Charge[] charges, Patience patience) {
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
        outages.failed(server, client, sentAt, cause(e));
      }
      return Answer.NONE;
    }
  }

  private boolean await(Action action, Charge[] charges, Patience patience)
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

  static StoreException cause(Exception failure) {
    if (failure instanceof TimeoutException) {
      return new StoreException("no answer within store-timeout");
    }
    Throwable cause =
        failure instanceof ExecutionException
            ? Objects.requireNonNullElse(failure.getCause(), failure)
            : failure;
    return cause instanceof StoreException safe ? safe : new StoreException(Notice.describe(cause));
  }

  /** The smallest limits come first: they refuse most, and then the others are only read. */
  private List<Charge[]> bySlot(Charge[] charges) {
    boolean isOne = true;
    for (int i = 1; i < charges.length; i++) {
      isOne &= remote.slot(charges[i].client()) == remote.slot(charges[0].client());
    }
    if (isOne) {
      return List.<Charge[]>of(charges);
    }
    Map<Integer, List<Charge>> slots = new LinkedHashMap<>();
    Stream.of(charges)
        .sorted(Comparator.comparingLong(Charge::capacity))
        .forEach(
            c -> slots.computeIfAbsent(remote.slot(c.client()), slot -> new ArrayList<>()).add(c));
    return slots.values().stream().map(slot -> slot.toArray(Charge[]::new)).toList();
  }

  private boolean probe(String client) {
    try {
      return await(Action.TAKE, probeCharge(client), patience());
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      outages.stillDown(cause(e));
      return false;
    }
  }

  private static Charge[] probeCharge(String client) {
    return new Charge[] {new Charge(PROBE, client, 1)};
  }

  private Patience patience() {
    return new Patience(timeoutNanos, System::nanoTime);
  }

  @Override
  public void close() {
    if (shelfGuard != null) {
      shelfGuard.close();
    }
    shelfPool.shutdownNow();
    outages.close(remote::close);
    Daemons.awaitEnd(shelfPool);
    standIn.close();
  }
}
