package dev.weir.shared;

import dev.weir.shared.TimeLimitedCharges.Answer;
import dev.weir.spi.internal.Daemons;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.RemoteStore;
import dev.weir.store.RemoteStore.Action;
import dev.weir.store.RemoteStore.AsyncShelves;
import dev.weir.store.Shelves;
import dev.weir.store.Store;
import dev.weir.store.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A shared store as requests see it: it answers within the timeout whatever the real one does, and
 * charges all or nothing over any number of slots.
 */
public final class SharedStore implements Store {
  private final RemoteStore remote;
  private final Time time;
  private final RefusalCache refusals;
  private final StoreFailureHandler standIn;
  private final TimeLimitedCharges counterGuard;
  private final OutageMonitor outages;
  private final @Nullable TimeLimitedShelves shelfGuard;

  /** Apart from the counters' threads, which shelves that hang must not use up. */
  private final ThreadPoolExecutor shelfPool = Daemons.pool("shelves");

  /**
   * @param local counts during an outage
   * @param time runs as the shared store's clock does
   */
  public SharedStore(Store shared, Store local, Duration timeout, Time time) {
    this.remote = shared instanceof RemoteStore own ? own : new BlockingStoreAdapter(shared);
    this.time = time;
    this.refusals = new RefusalCache(time);
    var spent = new ExhaustedClients(time);
    this.standIn = new StoreFailureHandler(local, spent);
    this.counterGuard = new TimeLimitedCharges(remote, timeout, spent, refusals);
    this.outages = counterGuard.outages;
    AsyncShelves shelves = remote.asyncShelves();
    Shelves blocking = shared.shelves();
    if (shelves == null && blocking != null) {
      shelves = new BlockingShelvesAdapter(blocking, shelfPool);
    }
    this.shelfGuard =
        shelves == null
            ? null
            : new TimeLimitedShelves(shelves, client -> outages.isDown(remote.server(client)));
  }

  /** Makes first contact, so that no request pays for it and a fault is logged at the start. */
  public void greet() {
    counterGuard.greet();
  }

  @Override
  public void prepare(List<Counter> counters) {
    remote.prepare(counters);
    standIn.prepare(counters);
  }

  @Override
  public @Nullable Shelves shelves() {
    return shelfGuard == null ? null : shelfGuard.within(counterGuard::patience);
  }

  @Override
  public Store forOneRequest() {
    return new OneRequest();
  }

  private final class OneRequest implements Store {
    private final StoreDeadline patience = counterGuard.patience();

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

  /**
   * Sets who is told when an outage begins (true) and ends (false), in order and on a thread of the
   * store's. An outage that is under way is told too.
   */
  public void onOutage(Consumer<Boolean> listener) {
    outages.tell(listener);
  }

  @Override
  public boolean charge(Charge... charges) {
    return take(charges, counterGuard.patience());
  }

  private boolean take(Charge[] charges, StoreDeadline patience) {
    if (refusals.recall(charges)) {
      return false;
    }

    long askedAt = time.steady();
    boolean fit = true;
    List<Charge> unanswered = new ArrayList<>(0);
    for (Charge[] slot : bySlot(charges)) {
      Answer answer = counterGuard.ask(fit ? Action.TAKE : Action.READ, slot, patience);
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
    giveBack(receipts, counterGuard.patience());
  }

  /** Refunds those that are taken. */
  private void giveBack(Charge[] charges, StoreDeadline patience) {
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
      if (counterGuard.ask(Action.REFUND, slot, patience) == Answer.NONE) {
        // It may have been done, so it must not be repeated.
        Stream.of(slot).forEach(Charge::clear);
      }
    }
  }

  /** The smallest limits come first: they refuse most, and then the others are only read. */
  private List<Charge[]> bySlot(Charge[] charges) {
    int most = remote.mostCharges();
    boolean isOne = charges.length <= most;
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
    List<Charge[]> steps = new ArrayList<>();
    for (List<Charge> slot : slots.values()) {
      for (int from = 0; from < slot.size(); from += most) {
        int to = Math.min(from + most, slot.size());
        steps.add(slot.subList(from, to).toArray(Charge[]::new));
      }
    }
    return steps;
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
