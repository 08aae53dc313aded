package dev.weir.breaker;

import dev.weir.observe.internal.Events;
import dev.weir.rule.BreakerSettings;
import dev.weir.store.Time;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A circuit breaker: it stops calls to a service that is failing, and tries it again after a while.
 *
 * <p>Each stay in a state is an object of its own, and a call reports to the one that let it
 * through. So a late result cannot affect a later state. There is no timer: whatever is due happens
 * when the breaker is next used.
 *
 * <p>A rule's breaker opens for the failures of two or more clients. A client that fails gets a
 * breaker of its own in {@link ClientBreakers}, whose calls have no sender.
 */
public final class Breaker {
  volatile BreakerSettings settings;

  private final Time time;

  /** Hears of each new state. */
  private final BiConsumer<BreakerState, BreakerState> onChange;

  /** Null in a client's own breaker. */
  private final @Nullable ClientBreakers clients;

  private final AtomicReference<BreakerState> state = new AtomicReference<>();

  /** A rule's breaker. {@code label} gives what an operator may see of a client. */
  public Breaker(
      String rule,
      BreakerSettings settings,
      Time time,
      Events events,
      Function<Sender, String> label) {
    var reports = new ChangeReports(rule, events);
    this.settings = settings;
    this.time = time;
    this.onChange = reports.ofRule();
    this.clients =
        new ClientBreakers(sender -> new Breaker(this, reports.ofClient(label.apply(sender))));
    state.set(new ClosedState(this));
  }

  private Breaker(Breaker ofRule, BiConsumer<BreakerState, BreakerState> onChange) {
    this.settings = ofRule.settings;
    this.time = ofRule.time;
    this.onChange = onChange;
    this.clients = null;
    state.set(new ClosedState(this));
  }

  /**
   * Applies new settings. An open breaker stays open, and a closed one restarts its window if that
   * has changed.
   */
  public void use(BreakerSettings next, @Nullable Boolean isForcedOpen) {
    BreakerSettings before = settings;
    settings = next;
    BreakerState now = current();
    // The other settings are read each time that they are needed.
    boolean hasNewWindow =
        !next.window().equals(before.window()) || !next.slowCall().equals(before.slowCall());
    if (isForcedOpen != null) {
      BreakerState forced = isForcedOpen ? ForcedState.OPEN : ForcedState.CLOSED;
      onChange.accept(state.getAndSet(forced), forced);
    } else if (now instanceof ForcedState || (now instanceof ClosedState && hasNewWindow)) {
      move(now, new ClosedState(this));
    }
    if (clients != null && isForcedOpen != null) {
      clients.forgetAll();
    } else if (clients != null) {
      clients.use(next);
    }
  }

  /** {@code closed}, {@code open} or {@code half-open}, for the callers as a whole. */
  public String state() {
    return stateOfAll().label();
  }

  /** Whether it refuses the callers as a whole. */
  public boolean refusesAll() {
    return stateOfAll().refusesFor() > 0;
  }

  /** Where all calls come from one address, as from a proxy, its breaker is everybody's. */
  private BreakerState stateOfAll() {
    BreakerState now = current();
    if (clients == null || clients.isEmpty() || !(now instanceof ClosedState closed)) {
      return now;
    }
    Sender only = closed.window.onlyClient();
    Breaker own = only != null && only.isAddress() ? clients.unlessClosed(only) : null;
    return own == null ? now : own.current();
  }

  /** The number of clients whose own breaker is open. */
  public int openForClients() {
    return clients == null ? 0 : clients.countOpen();
  }

  /** Whether a call's sender has to be known before the call fails. */
  public boolean needsSender() {
    return !settings.slowCall().isZero() || !isClosed() || (clients != null && !clients.isEmpty());
  }

  /** Whether a call of this sender would pass, and be no probe. */
  public boolean isClosedFor(Sender sender) {
    return isClosed() && ownUnlessClosed(sender) == null;
  }

  /**
   * Starts a call, or returns null if the breaker refuses. Calls without a sender are no client's.
   */
  public @Nullable BreakerCall enter(@Nullable Sender sender) {
    BreakerState now = current();
    Breaker own = ownUnlessClosed(sender);
    if (own == null) {
      return now.enter(sender);
    }
    BreakerCall probe = own.enter(null);
    if (probe == null) {
      return null;
    }
    BreakerCall call = now.enter(sender);
    if (call == null) {
      probe.end(CallResult.NEUTRAL);
      return null;
    }
    return new BothCalls(call, probe);
  }

  /** Microseconds until a call of this sender may get through; 0 if one may now. */
  public long refusesFor(@Nullable Sender sender) {
    long forAll = current().refusesFor();
    Breaker own = ownUnlessClosed(sender);
    return own == null ? forAll : Math.max(forAll, own.refusesFor(null));
  }

  private @Nullable Breaker ownUnlessClosed(@Nullable Sender sender) {
    return sender == null || clients == null ? null : clients.unlessClosed(sender);
  }

  boolean isClosed() {
    BreakerState now = current();
    return now instanceof ClosedState || now == ForcedState.CLOSED;
  }

  void countForClient(ClosedState in, CallResult result, long at, Sender sender) {
    if (clients != null && lastState() == in) {
      clients.count(result, at, sender, in.window);
    }
  }

  void openForClient(BreakerState in, long at, Sender sender) {
    if (clients != null && lastState() == in) {
      clients.open(at, sender);
    }
  }

  void openIfClosed(long at) {
    if (current() instanceof ClosedState closed) {
      move(closed, new OpenState(this, at, new AtomicInteger()));
    }
  }

  /** The state without the changes that are due, which call listeners. */
  @SuppressWarnings("NullAway") // The state is set in the constructor.
  BreakerState lastState() {
    return state.get();
  }

  BreakerState current() {
    BreakerState seen;
    do {
      seen = lastState();
      seen.advance();
    } while (state.get() != seen);
    return seen;
  }

  long now() {
    return time.steady();
  }

  static long micros(Duration duration) {
    return TimeUnit.MICROSECONDS.convert(duration);
  }

  void closeIfRecovered(BreakerState from, AtomicInteger successes) {
    if (successes.get() >= settings.probes()) {
      move(from, new ClosedState(this));
    }
  }

  /** Does nothing unless {@code from} is still the current state. */
  void move(BreakerState from, BreakerState to) {
    if (!state.compareAndSet(from, to)) {
      return;
    }
    onChange.accept(from, to);
    if (clients != null && from instanceof ClosedState && to instanceof OpenState) {
      clients.forgetClosed(); // Their failures were the service's.
    }
  }
}
