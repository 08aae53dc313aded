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
import java.util.OptionalLong;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Wraps any store outside this process, so that requests get an answer within {@code store-timeout}
 * whatever that store does.
 *
 * <p>A charge that was refused a moment ago is refused again without a call. Otherwise the charges
 * are grouped by {@linkplain RemoteStore#slot slot} and sent group by group. If one group is
 * refused, those already taken are refunded, so the whole is all or nothing. Charges that the store
 * does not answer are decided as their {@code on-store-failure} says. {@link KeyShares} keeps one
 * address from filling the store with new keys.
 */
public final class SharedStore implements Store {
  private final RemoteStore remote;
  private final Time time;
  private final RefusalCache refusals;
  private final KeyShares keyShares;
  private final StoreFailureHandler failureHandler;
  private final TimeLimitedCharges timedCharges;
  private final OutageMonitor outages;
  private final @Nullable TimeLimitedShelves timedShelves;

  /** A pool of its own, so that shelves that hang cannot use up the threads for charges. */
  private final ThreadPoolExecutor shelfPool = Daemons.pool("shelves");

  /**
   * @param local counts during an outage
   * @param time runs as the shared store's clock does
   */
  public SharedStore(Store shared, Store local, Duration timeout, Time time) {
    this(shared, local, timeout, time, OptionalLong.empty());
  }

  /** The same, with the {@code max-keys} setting. */
  public SharedStore(Store shared, Store local, Duration timeout, Time time, OptionalLong maxKeys) {
    this.remote = shared instanceof RemoteStore own ? own : new BlockingStoreAdapter(shared);
    this.time = time;
    this.refusals = new RefusalCache(time);
    this.keyShares = new KeyShares(remote, maxKeys, time);
    var exhausted = new ExhaustedClients(time);
    this.failureHandler = new StoreFailureHandler(local, exhausted);
    this.timedCharges = new TimeLimitedCharges(remote, timeout, exhausted, refusals, keyShares);
    this.outages = timedCharges.outages;
    AsyncShelves shelves = remote.asyncShelves();
    Shelves blocking = shared.shelves();
    if (shelves == null && blocking != null) {
      shelves = new BlockingShelvesAdapter(blocking, shelfPool);
    }
    this.timedShelves =
        shelves == null ? null : new TimeLimitedShelves(shelves, outages, remote::server);
  }

  /** Makes first contact, so that no request pays for it and a fault is logged at the start. */
  public void warmUp() {
    timedCharges.warmUp();
  }

  @Override
  public void prepare(List<Counter> counters) {
    remote.prepare(counters);
    failureHandler.prepare(counters);
  }

  @Override
  public @Nullable Shelves shelves() {
    return timedShelves == null ? null : timedShelves.within(timedCharges::newDeadline);
  }

  @Override
  public @Nullable Room room() {
    return remote.room();
  }

  @Override
  public boolean isUnlimited() {
    return remote.isUnlimited();
  }

  @Override
  public void awaitRoom() {
    remote.awaitRoom();
  }

  @Override
  public Store forOneRequest() {
    return new OneRequest();
  }

  private final class OneRequest implements Store {
    private final StoreDeadline deadline = timedCharges.newDeadline();

    @Override
    public boolean charge(Charge... charges) {
      return take(charges, deadline);
    }

    @Override
    public void refund(Charge... receipts) {
      refundTaken(receipts, deadline);
    }

    @Override
    public @Nullable Shelves shelves() {
      return timedShelves == null ? null : timedShelves.within(() -> deadline);
    }

    @Override
    public @Nullable Room room() {
      return remote.room();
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
  public boolean isFull() {
    return outages.isFull();
  }

  /**
   * Sets who is told when an outage begins (true) and ends (false), in order and on a thread of the
   * store's. An outage that is under way is told too.
   */
  public void onOutage(Consumer<Boolean> listener) {
    outages.setListener(listener);
  }

  @Override
  public boolean charge(Charge... charges) {
    return take(charges, timedCharges.newDeadline());
  }

  private boolean take(Charge[] charges, StoreDeadline deadline) {
    if (refusals.refuses(charges) || bringsTooManyKeys(charges, deadline)) {
      return false;
    }

    long askedAt = time.steady();
    boolean fit = true;
    List<Charge> unanswered = new ArrayList<>(0);
    for (Charge[] slot : bySlot(charges)) {
      Answer answer = timedCharges.send(fit ? Action.TAKE : Action.READ, slot, deadline);
      fit &= answer != Answer.REFUSED;
      if (answer == Answer.NONE) {
        Stream.of(slot).forEach(Charge::clear);
        unanswered.addAll(List.of(slot));
      }
    }
    if (fit && (unanswered.isEmpty() || failureHandler.charge(unanswered))) {
      return true;
    }
    refundTaken(charges, deadline);
    if (unanswered.isEmpty()) {
      refusals.remember(charges, askedAt);
    }
    return false;
  }

  /** An address that has its share may go on with the keys that the store has, so they are read. */
  private boolean bringsTooManyKeys(Charge[] charges, StoreDeadline deadline) {
    long wait = keyShares.waitForRoom(charges);
    if (wait == 0) {
      return false;
    }
    boolean isAnswered = true;
    for (Charge[] slot : bySlot(charges)) {
      isAnswered &= timedCharges.send(Action.READ, slot, deadline) != Answer.NONE;
    }
    return isAnswered && keyShares.refuseNewKeys(charges, wait);
  }

  @Override
  public void refund(Charge... receipts) {
    refundTaken(receipts, timedCharges.newDeadline());
  }

  private void refundTaken(Charge[] charges, StoreDeadline deadline) {
    List<Charge> receipts = new ArrayList<>(0);
    for (Charge charge : charges) {
      if (charge.isTaken() && charge.isShare()) {
        failureHandler.refund(charge);
      } else if (charge.isTaken()) {
        receipts.add(charge);
      }
    }
    if (receipts.isEmpty()) {
      return;
    }
    for (Charge[] slot : bySlot(receipts.toArray(Charge[]::new))) {
      if (timedCharges.send(Action.REFUND, slot, deadline) == Answer.NONE) {
        // It may have been done, so it must not be repeated.
        Stream.of(slot).forEach(Charge::clear);
      }
    }
  }

  /** The smallest limits come first: they refuse most, and then the others are only read. */
  private List<Charge[]> bySlot(Charge[] charges) {
    int most = remote.mostCharges();
    boolean isOneStep = charges.length <= most;
    for (int i = 1; i < charges.length; i++) {
      isOneStep &= remote.slot(charges[i].client()) == remote.slot(charges[0].client());
    }
    if (isOneStep) {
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
    if (timedShelves != null) {
      timedShelves.close();
    }
    shelfPool.shutdownNow();
    outages.close(remote::close);
    Daemons.awaitEnd(shelfPool);
    failureHandler.close();
  }
}
