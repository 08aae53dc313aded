package dev.weir.control.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.control.Change;
import dev.weir.control.Control;
import dev.weir.store.Shelves;
import dev.weir.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The overrides in the shared store. */
final class SharedOverrides {
  private static final Shelves.Shelf SHELF = new Shelves.Shelf("overrides", 100_000, 64 << 20);
  private static final Pattern KEY = Pattern.compile(Control.MASTER_SWITCH + "|rules\\.[^.]+\\..+");

  private final Shelves shelves;

  /** The keys whose change or undoing has not reached the store yet. */
  private final Set<String> unsent = ConcurrentHashMap.newKeySet();

  SharedOverrides(Shelves shelves) {
    this.shelves = shelves;
  }

  void markChanged(String key) {
    unsent.add(key);
  }

  boolean isUpToDate() {
    return unsent.isEmpty();
  }

  /** Sends this node's changes, and returns all nodes'; or its own, if the store fails. */
  Map<String, Change> sync(Map<String, Change> own, Instant now) {
    try {
      for (String key : List.copyOf(unsent)) {
        send(key, own.get(key), now);
        unsent.remove(key);
      }
      return stored();
    } catch (StoreException e) {
      return own; // The store has logged it.
    }
  }

  private void send(String key, @Nullable Change change, Instant now) {
    if (change == null || Overrides.isExpired(change, now)) {
      shelves.remove(SHELF, key);
    } else {
      Instant until = change.until();
      Duration life = until == null ? null : Duration.between(now, until).plusSeconds(1);
      shelves.put(SHELF, key, encode(change), life);
    }
  }

  private Map<String, Change> stored() {
    return shelves.all(SHELF).entrySet().stream()
        .flatMap(entry -> Stream.ofNullable(decode(entry.getKey(), entry.getValue())))
        .collect(Collectors.toMap(Change::key, change -> change));
  }

  /** The stored form: the value, who, since and until, on a line each. Later lines are ignored. */
  private static byte[] encode(Change change) {
    String until = Objects.toString(change.until(), "");
    return String.join("\n", change.value(), change.who(), change.since().toString(), until)
        .getBytes(UTF_8);
  }

  /** Returns null for a damaged entry. */
  static @Nullable Change decode(String key, byte[] stored) {
    String[] lines = new String(stored, UTF_8).split("\n", -1);
    if (lines.length < 4 || !isValid(key, lines[0], lines[1])) {
      return null;
    }
    try {
      Instant until = lines[3].isEmpty() ? null : Instant.parse(lines[3]);
      return new Change(key, lines[0], lines[1], Instant.parse(lines[2]), until);
    } catch (DateTimeParseException e) {
      return null;
    }
  }

  /** No node writes what could forge a log line, or another value for the master switch. */
  private static boolean isValid(String key, String value, String who) {
    return KEY.matcher(key).matches()
        && (key + value + who).chars().noneMatch(Character::isISOControl)
        && (!key.equals(Control.MASTER_SWITCH) || value.equals("degrade"));
  }
}
