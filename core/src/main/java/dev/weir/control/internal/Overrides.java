package dev.weir.control.internal;

import dev.weir.control.Change;
import dev.weir.engine.Engine;
import dev.weir.observe.Event;
import dev.weir.spi.ThrottledLog;
import dev.weir.store.Shelves;
import dev.weir.store.Time;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The operator's overrides that are in force. A change applies on this node at once, even in an
 * outage, when it is needed most. It is written to the shared store as soon as that answers. Every
 * node polls the store for the others' changes, and drops the overrides that have expired.
 */
public final class Overrides {
  private static final long POLL_MILLIS = 750;
  private static final int MAX_TEXT = 500;

  private final Engine engine;
  private final Poller poller;
  private final OverriddenRules rules;
  private final @Nullable SharedOverrides shared;
  private final ReentrantLock lock = new ReentrantLock();

  private volatile Map<String, Change> inForce = Map.of();
  private boolean isPolling;

  Overrides(Engine engine, Poller poller, BooleanSupplier isStoreChosen) {
    this.engine = engine;
    this.poller = poller;
    this.rules = new OverriddenRules(engine, isStoreChosen);
    Shelves shelves = engine.services().store().shelves();
    this.shared = shelves == null ? null : new SharedOverrides(shelves);
    if (shared != null) {
      poll();
      startPolling();
    }
  }

  public List<Change> all() {
    return List.copyOf(inForce.values());
  }

  public boolean areShared() {
    return shared != null && shared.isUpToDate();
  }

  public @Nullable String problem(Change change) {
    return rules.problem(change);
  }

  public void put(String key, String value, String who, @Nullable Duration life) {
    if (life != null && (life.toMillis() < 1 || life.toDays() > 366)) {
      throw new IllegalArgumentException("An override for a while lasts from 1ms to a year.");
    }
    lock.lock();
    try {
      Instant now = now();
      var change =
          new Change(
              key, sanitize(value), sanitize(who), now, life == null ? null : now.plus(life));
      var next = new TreeMap<>(inForce);
      next.put(key, change);
      rules.check(change, next.values());
      apply(next, "");
      share(key);
      if (life != null) {
        startPolling();
      }
    } finally {
      lock.unlock();
    }
  }

  public boolean undo(String key, String who) {
    lock.lock();
    try {
      String how = "undone by " + sanitize(who);
      var next = new TreeMap<>(inForce);
      if (next.remove(key) == null) {
        return false;
      }
      apply(next, how);
      share(key);
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** Such text goes into log lines, and into lines of the stored form. */
  private static String sanitize(String text) {
    if (text.isBlank() || text.length() > MAX_TEXT) {
      throw new IllegalArgumentException(
          "An override needs a value and who makes it, each of up to " + MAX_TEXT + " characters.");
    }
    return text.replaceAll("[\\p{C}\\v]", " ").strip();
  }

  /** {@code howEnded} is logged for the overrides that are gone without having expired. */
  private void apply(Map<String, Change> next, String howEnded) {
    Map<String, Change> before = inForce;
    List<Change> made =
        next.values().stream().filter(change -> !isSame(change, before.get(change.key()))).toList();
    List<Change> ended = before.values().stream().filter(c -> !next.containsKey(c.key())).toList();
    if (made.isEmpty() && ended.isEmpty()) {
      return;
    }
    rules.apply(next);
    inForce = next;
    made.forEach(change -> announce(change, change.toString()));
    ended.forEach(
        c -> announce(c, c.key() + (isExpired(c, now()) ? " has run out" : " is " + howEnded)));
  }

  private void announce(Change change, String what) {
    ThrottledLog.LOG.log(Level.INFO, "Weir's override " + what + ".");
    String rule = OverriddenRules.ruleOf(change);
    engine.services().events().publish(Event.Kind.OVERRIDE, rule, null, what);
  }

  private void share(String key) {
    if (shared != null) {
      shared.markChanged(key);
      poll();
    }
  }

  private void startPolling() {
    if (!isPolling) {
      isPolling = true;
      poller.every(POLL_MILLIS, this::poll);
    }
  }

  /** Catches up with the store and the clock. */
  private void poll() {
    lock.lock();
    try {
      var next = new TreeMap<>(shared == null ? inForce : shared.sync(inForce, now()));
      Instant now = now();
      next.values().removeIf(change -> isExpired(change, now));
      apply(next, "undone on another node");
    } finally {
      lock.unlock();
    }
  }

  /** Not {@code equals}: on Java 17, a record's own holds the application's class loader. */
  private static boolean isSame(Change a, @Nullable Change b) {
    return b != null && a.since().equals(b.since()) && a.toString().equals(b.toString());
  }

  static boolean isExpired(Change change, Instant now) {
    Instant until = change.until();
    return until != null && !now.isBefore(until);
  }

  private Instant now() {
    Time time = engine.services().time();
    return Instant.EPOCH.plus(time.epoch(time.steady()), ChronoUnit.MICROS);
  }
}
