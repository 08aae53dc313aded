package dev.weir.cache;

import dev.weir.share.Shares;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keys that wait to be sent to the shared store. No one client can fill the queue, and the clients
 * take turns, so a flood delays only its sender. The owner calls this under its own lock.
 */
final class FairQueue {
  private final long capacity;
  private final Shares shares = new Shares();

  /** Each client's keys, and the clients in the order of their turns. */
  private final Map<String, Set<String>> byClient = new LinkedHashMap<>();

  /** For each key, the room that each client has taken for it. */
  private final Map<String, Map<String, Long>> byKey = new HashMap<>();

  FairQueue(long capacity) {
    this.capacity = capacity;
  }

  /** Takes more room for the key. Returns false if that is beyond the client's share. */
  boolean add(String client, String key, long size) {
    if (!shares.mayTake(client, size, capacity - shares.total())) {
      return false;
    }
    take(client, key, size);
    return true;
  }

  /** The same for what has had room before, and must not be lost now. */
  void take(String client, String key, long size) {
    shares.take(client, size);
    byKey.computeIfAbsent(key, k -> new HashMap<>(2)).merge(client, size, Long::sum);
    byClient.computeIfAbsent(client, c -> new LinkedHashSet<>(2)).add(key);
  }

  /**
   * For a key that needs its room only once. It still joins a second client's turns, as the first
   * may have a long wait. Returns whether the key is in the queue.
   */
  boolean addOnce(String client, String key, long size) {
    Map<String, Long> known = byKey.getOrDefault(key, Map.of());
    return known.size() > 1
        || known.containsKey(client)
        || add(client, key, size)
        || !known.isEmpty();
  }

  /** The first key of the client whose turn it is. It goes to the back until it is removed. */
  @Nullable String next() {
    if (byClient.isEmpty()) {
      return null;
    }
    String client = byClient.keySet().iterator().next();
    Set<String> keys = Objects.requireNonNull(byClient.remove(client));
    byClient.put(client, keys);
    String key = keys.iterator().next();
    keys.remove(key);
    keys.add(key);
    return key;
  }

  /** The clients that have added a key that is in the queue. */
  Set<String> clients(String key) {
    return Set.copyOf(Objects.requireNonNull(byKey.get(key)).keySet());
  }

  void remove(String key) {
    Objects.requireNonNullElse(byKey.remove(key), Map.<String, Long>of())
        .forEach(
            (client, size) -> {
              shares.giveBack(client, size);
              Set<String> keys = Objects.requireNonNull(byClient.get(client));
              keys.remove(key);
              if (keys.isEmpty()) {
                byClient.remove(client);
              }
            });
  }
}
