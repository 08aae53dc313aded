package dev.weir.control;

import dev.weir.store.Shelves;
import dev.weir.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The overrides in the shared store. */
final class OverrideShelf {
  private static final Shelves.Shelf SHELF = new Shelves.Shelf("overrides", 100_000, 64 << 20);
  private static final Pattern KEY = Pattern.compile(Control.MASTER_SWITCH + "|rules\\.[^.]+\\..+");

  private final Shelves shelves;

  /** The keys whose change or undoing the store has yet to hear of. */
  private final Set<String> unheard = ConcurrentHashMap.newKeySet();

  OverrideShelf(Shelves shelves) {
    this.shelves = shelves;
  }

  void changed(String key) {
    unheard.add(key);
  }

  boolean hasHeardAll() {
    return unheard.isEmpty();
  }

  /** Sends this node's changes, and returns all nodes'; or its own, if the store fails. */
  Map<String, Change> exchange(Map<String, Change> own, Instant now) {
    try {
      for (String key : List.copyOf(unheard)) {
        send(key, own.get(key), now);
        unheard.remove(key);
      }
      return stored();
    } catch (StoreException e) {
      return own; // The store has logged it.
    }
  }

  private void send(String key, @Nullable Change change, Instant now) {
    if (change == null || change.isOver(now)) {
      shelves.remove(SHELF, key);
    } else {
      Instant until = change.until();
      Duration life = until == null ? null : Duration.between(now, until).plusSeconds(1);
      shelves.put(SHELF, key, change.encode(), life);
    }
  }

  private Map<String, Change> stored() {
    Map<String, Change> stored = new HashMap<>();
    for (Map.Entry<String, byte[]> entry : shelves.all(SHELF).entrySet()) {
      Change change = Change.decode(entry.getKey(), entry.getValue());
      if (change != null && KEY.matcher(change.key()).matches()) {
        stored.put(change.key(), change);
      }
    }
    return stored;
  }
}
