package dev.weir.breaker;

import dev.weir.observe.Event;
import dev.weir.observe.internal.Events;
import dev.weir.rule.BreakerSettings;
import dev.weir.spi.ThrottledLog;
import dev.weir.store.Time;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A circuit breaker: it stops calls to a service that is failing, and tries it again after a while.
 *
 * <p>Each stay in a state is an object of its own, and a call reports to the one that let it
 * through. So a late result cannot affect a later state. There is no timer: whatever is due happens
 * when the breaker is next used.
 */
public final class Breaker {
  volatile BreakerSettings settings;

  private final String rule;
  private final Time time;
  private final Events events;
  private final AtomicReference<BreakerState> state = new AtomicReference<>();
  private final ThrottledLog opened = new ThrottledLog();

  public Breaker(String rule, BreakerSettings settings, Time time, Events events) {
    this.events = events;
    this.rule = rule;
    this.settings = settings;
    this.time = time;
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
      publishChange(state.getAndSet(forced), forced);
    } else if (now instanceof ForcedState || (now instanceof ClosedState && hasNewWindow)) {
      var closed = new ClosedState(this);
      if (state.compareAndSet(now, closed)) {
        publishChange(now, closed);
      }
    }
  }

  /** {@code closed}, {@code open} or {@code half-open}. */
  public String state() {
    return current().label();
  }

  private void publishChange(BreakerState from, BreakerState to) {
    if (!from.label().equals(to.label())) {
      events.publish(Event.Kind.BREAKER, rule, null, to.label());
    }
  }

  /** Starts a call, or returns null if the breaker refuses. */
  public @Nullable BreakerCall enter() {
    return current().enter();
  }

  /** Microseconds until a call may get through; 0 if one would now. */
  public long refusesFor() {
    return current().refusesFor();
  }

  @SuppressWarnings("NullAway") // The state is set in the constructor.
  private BreakerState current() {
    BreakerState seen;
    do {
      seen = state.get();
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
    publishChange(from, to);
    if (from instanceof ClosedState) {
      opened.sampled(
          count ->
              "The breaker of Weir's rule \"%s\" has opened (%s times so far)."
                  .formatted(rule, count));
    }
  }
}
