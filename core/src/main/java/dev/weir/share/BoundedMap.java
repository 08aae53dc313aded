package dev.weir.share;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A map that leaves a new key out when it is full, so that a flood pushes out nothing that came
 * before it. The keys of one client fill only its {@linkplain Shares share}. Reads take no lock.
 */
public final class BoundedMap<V> {
  private record Entry<V>(V value, @Nullable String client) {}

  private final long most;
  private final Map<String, Entry<V>> entries = new ConcurrentHashMap<>();
  private final Shares shares = new Shares();

  public BoundedMap(long most) {
    this.most = most;
  }

  public @Nullable V get(String key) {
    Entry<V> entry = entries.get(key);
    return entry == null ? null : entry.value;
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  public Optional<String> anyKey() {
    return entries.keySet().stream().findAny();
  }

  /** {@code client} is whose share a new key uses, if anyone's. */
  public synchronized void put(String key, V value, @Nullable String client) {
    Entry<V> old = entries.get(key);
    long free = most - entries.size();
    if (old != null) {
      entries.put(key, new Entry<>(value, old.client));
    } else if (client == null ? free > 0 : shares.mayTake(client, 1, free)) {
      entries.put(key, new Entry<>(value, client));
      if (client != null) {
        shares.take(client, 1);
      }
    }
  }

  public @Nullable V remove(String key) {
    if (!entries.containsKey(key)) {
      return null;
    }
    synchronized (this) {
      Entry<V> entry = entries.remove(key);
      if (entry != null && entry.client != null) {
        shares.giveBack(entry.client, 1);
      }
      return entry == null ? null : entry.value;
    }
  }

  public synchronized void removeIf(Predicate<V> isOver) {
    entries.forEach(
        (key, entry) -> {
          if (isOver.test(entry.value)) {
            remove(key);
          }
        });
  }
}
