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
 * The overrides in force. A change applies here at once, even in an outage, when it is needed most.
 * It goes to the shared store as soon as that answers, where other nodes look for it.
 */
public final class Overrides {
  private static final long LOOK_MILLIS = 750;
  private static final int LONGEST_TEXT = 500;

  private final Engine engine;
  private final Poller ticker;
  private final OverriddenRules rules;
  private final @Nullable SharedOverrides shelf;
  private final ReentrantLock lock = new ReentrantLock();

  private volatile Map<String, Change> inForce = Map.of();
  private boolean isLooking;

  Overrides(Engine engine, Poller ticker, BooleanSupplier isStoreChosen) {
    this.engine = engine;
    this.ticker = ticker;
    this.rules = new OverriddenRules(engine, isStoreChosen);
    Shelves shelves = engine.services().store().shelves();
    this.shelf = shelves == null ? null : new SharedOverrides(shelves);
    if (shelf != null) {
      look();
      keepLooking();
    }
  }

  public List<Change> all() {
    return List.copyOf(inForce.values());
  }

  public boolean areShared() {
    return shelf != null && shelf.hasHeardAll();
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
          new Change(key, plain(value), plain(who), now, life == null ? null : now.plus(life));
      var next = new TreeMap<>(inForce);
      next.put(key, change);
      rules.check(change, next.values());
      use(next, "");
      share(key);
      if (life != null) {
        keepLooking();
      }
    } finally {
      lock.unlock();
    }
  }

  public boolean undo(String key, String who) {
    lock.lock();
    try {
      String how = "undone by " + plain(who);
      var next = new TreeMap<>(inForce);
      if (next.remove(key) == null) {
        return false;
      }
      use(next, how);
      share(key);
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** Such text goes into log lines, and into lines of the stored form. */
  private static String plain(String text) {
    if (text.isBlank() || text.length() > LONGEST_TEXT) {
      throw new IllegalArgumentException(
          "An override needs a value and who makes it, each of up to "
              + LONGEST_TEXT
              + " characters.");
    }
    return text.replaceAll("[\\p{C}\\v]", " ").strip();
  }

  /** {@code howEnded} is said of those that have gone before their time. */
  private void use(Map<String, Change> next, String howEnded) {
    Map<String, Change> before = inForce;
    List<Change> made =
        next.values().stream().filter(change -> !isSame(change, before.get(change.key()))).toList();
    List<Change> ended = before.values().stream().filter(c -> !next.containsKey(c.key())).toList();
    if (made.isEmpty() && ended.isEmpty()) {
      return;
    }
    rules.use(next);
    inForce = next;
    made.forEach(change -> tell(change, change.toString()));
    ended.forEach(
        c -> tell(c, c.key() + (isExpired(c, now()) ? " has run out" : " is " + howEnded)));
  }

  private void tell(Change change, String what) {
    ThrottledLog.LOG.log(Level.INFO, "Weir's override " + what + ".");
    engine
        .services()
        .events()
        .tell(Event.Kind.OVERRIDE, OverriddenRules.ruleOf(change), null, what);
  }

  private void share(String key) {
    if (shelf != null) {
      shelf.changed(key);
      look();
    }
  }

  private void keepLooking() {
    if (!isLooking) {
      isLooking = true;
      ticker.every(LOOK_MILLIS, this::look);
    }
  }

  /** Catches up with the store and the clock. */
  private void look() {
    lock.lock();
    try {
      var next = new TreeMap<>(shelf == null ? inForce : shelf.exchange(inForce, now()));
      Instant now = now();
      next.values().removeIf(change -> isExpired(change, now));
      use(next, "undone on another node");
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
