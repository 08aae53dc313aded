package dev.weir.cache;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The first few clients that have asked for an entry. An entry counts towards the share of one of
 * them, and passes to another before it would be evicted for that one's sake.
 */
final class Users {
  private static final int MOST = 8;
  private static final String[] NONE = {};

  private final AtomicReference<String[]> clients = new AtomicReference<>(NONE);

  /** Whether there is one that the shared store has yet to be told of. */
  volatile boolean isUnsent;

  private String[] known() {
    return Objects.requireNonNull(clients.get());
  }

  boolean isFull() {
    return known().length == MOST;
  }

  /** Returns whether the client is new here. Only then is anything written. */
  boolean add(String client) {
    while (true) {
      String[] known = known();
      if (known.length == MOST || contains(known, client)) {
        return false;
      }
      String[] more = Arrays.copyOf(known, known.length + 1);
      more[known.length] = client;
      if (clients.compareAndSet(known, more)) {
        isUnsent = true;
        return true;
      }
    }
  }

  private static boolean contains(String[] clients, String client) {
    for (String each : clients) {
      if (each.equals(client)) {
        return true;
      }
    }
    return false;
  }

  boolean hasOtherThan(String client) {
    String[] known = known();
    return known.length > (contains(known, client) ? 1 : 0);
  }

  List<String> all() {
    return List.of(known());
  }
}
