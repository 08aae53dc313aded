package dev.weir.control;

import dev.weir.config.OverrideText;
import dev.weir.config.Spelling;
import dev.weir.engine.Engine;
import dev.weir.observe.Event;
import dev.weir.observe.Notice;
import dev.weir.rule.Mode;
import dev.weir.rule.Rule;
import dev.weir.store.Shelves;
import dev.weir.store.StoreException;
import dev.weir.store.Time;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The overrides in force. A change applies here at once, even in an outage, when it is needed most.
 * It goes to the shared store as soon as that answers, where other nodes look for it.
 */
final class Overrides {
  private static final Shelves.Shelf SHELF = new Shelves.Shelf("overrides", 100_000, 64 << 20);
  private static final long LOOK_MILLIS = 750;
  private static final int LONGEST_TEXT = 500;

  private final Engine engine;
  private final Ticker ticker;
  private final @Nullable Shelves shelves;
  private final ReentrantLock lock = new ReentrantLock();

  /** The keys whose change or undoing the store has yet to hear of. */
  private final Set<String> unshared = ConcurrentHashMap.newKeySet();

  /** Why overrides have no effect, as after a reload that they do not go with. */
  private final Map<String, String> problems = new ConcurrentHashMap<>();

  private volatile Map<String, Change> inForce = Map.of();
  private boolean isLooking;

  Overrides(Engine engine, Ticker ticker) {
    this.engine = engine;
    this.ticker = ticker;
    this.shelves = engine.services().store().shelves();
    if (shelves != null) {
      look();
      keepLooking();
    }
  }

  List<Change> all() {
    return List.copyOf(inForce.values());
  }

  boolean areShared() {
    return shelves != null && unshared.isEmpty();
  }

  @Nullable String problem(Change change) {
    String key = change.key();
    return key.equals(Control.MASTER_SWITCH) || engine.rules().containsKey(OverrideText.rule(key))
        ? problems.get(key)
        : "there is no such rule any more";
  }

  void put(String key, String value, String who, @Nullable Duration life) {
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
      check(change, next.values());
      use(next, "");
      share(key);
      if (life != null) {
        keepLooking();
      }
    } finally {
      lock.unlock();
    }
  }

  boolean undo(String key, String who) {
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

  private void check(Change change, Collection<Change> all) {
    if (change.key().equals(Control.MASTER_SWITCH)) {
      if (!change.value().equals("degrade")) {
        throw new IllegalArgumentException("The master switch is set to degrade, or undone.");
      }
      return;
    }
    String name = OverrideText.rule(change.key());
    Rule rule = engine.written(name);
    if (rule == null) {
      throw Spelling.noSuchRule(name, engine.rules().keySet());
    }
    changed(
        rule,
        all,
        (key, problem) -> {
          if (problem != null && (key.equals(change.key()) || !problems.containsKey(key))) {
            throw problem;
          }
        });
  }

  /** The rule with those of its overrides that go with it. Tells of each, with any problem. */
  private static Rule changed(
      Rule written,
      Collection<Change> changes,
      BiConsumer<String, @Nullable IllegalArgumentException> outcome) {
    Rule rule = written;
    for (Change change : changes) {
      if (change.key().startsWith("rules." + written.name() + ".")) {
        IllegalArgumentException problem = null;
        try {
          rule = OverrideText.apply(rule, change.key(), change.value());
        } catch (IllegalArgumentException e) {
          problem = e;
        }
        outcome.accept(change.key(), problem);
      }
    }
    return rule;
  }

  private void note(String key, @Nullable IllegalArgumentException problem) {
    if (problem == null) {
      problems.remove(key);
    } else if (problems.put(key, String.valueOf(problem.getMessage())) == null) {
      Notice.LOG.log(Level.WARNING, "Weir sets an override aside. " + problem.getMessage());
    }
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
    boolean degradesAll = next.containsKey(Control.MASTER_SWITCH);
    problems.keySet().retainAll(next.keySet());
    engine.override(
        written -> {
          Rule rule = changed(written, next.values(), this::note);
          return degradesAll && rule.mode() == Mode.ENFORCE
              ? rule.with(builder -> builder.mode(Mode.DEGRADE))
              : rule;
        });
    inForce = next;
    made.forEach(change -> tell(change, change.toString()));
    ended.forEach(c -> tell(c, c.key() + (c.isOver(now()) ? " has run out" : " is " + howEnded)));
  }

  private static boolean isSame(Change one, @Nullable Change other) {
    return other != null
        && one.since().equals(other.since())
        && one.toString().equals(other.toString());
  }

  private void tell(Change change, String what) {
    Notice.LOG.log(Level.INFO, "Weir's override " + what + ".");
    String key = change.key();
    String rule = key.equals(Control.MASTER_SWITCH) ? null : OverrideText.rule(key);
    engine.services().events().tell(Event.Kind.OVERRIDE, rule, null, what);
  }

  private void share(String key) {
    if (shelves != null) {
      unshared.add(key);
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
      Map<String, Change> next = new TreeMap<>(inForce);
      try {
        next = shelves == null ? next : exchange(shelves);
      } catch (StoreException e) {
        // The outage is logged where it is found. What is in force stays so.
      }
      Instant now = now();
      next.values().removeIf(change -> change.isOver(now));
      use(next, "undone on another node");
    } finally {
      lock.unlock();
    }
  }

  private Map<String, Change> exchange(Shelves shelves) {
    for (String key : new HashSet<>(unshared)) {
      Change change = inForce.get(key);
      Instant now = now();
      if (change == null || change.isOver(now)) {
        shelves.remove(SHELF, key);
      } else {
        Instant until = change.until();
        Duration life = until == null ? null : Duration.between(now, until).plusSeconds(1);
        shelves.put(SHELF, key, change.encode(), life);
      }
      unshared.remove(key);
    }
    Map<String, Change> stored = new TreeMap<>();
    shelves
        .all(SHELF)
        .forEach(
            (key, value) -> {
              Change change = Change.decode(key, value);
              if (change != null && key.matches(Control.MASTER_SWITCH + "|rules\\.[^.]+\\..+")) {
                stored.put(key, change);
              }
            });
    return stored;
  }

  private Instant now() {
    Time time = engine.services().time();
    return Instant.EPOCH.plus(time.epoch(time.steady()), ChronoUnit.MICROS);
  }
}
