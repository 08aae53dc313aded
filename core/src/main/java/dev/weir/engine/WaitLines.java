package dev.weir.engine;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * One rule's Java callers who wait for a window's permits, in a line for each client. A window has
 * no turns to reserve, so without this, whoever asked at the right moment would win.
 */
final class WaitLines {
  private final Map<String, Deque<Acquisition>> lines = new HashMap<>();
  private volatile boolean hasAny;

  boolean hasAny() {
    return hasAny;
  }

  synchronized void join(String client, Acquisition waiter) {
    lines.computeIfAbsent(client, any -> new ArrayDeque<>()).add(waiter);
    hasAny = true;
  }

  /** Wakes whoever is then first. */
  synchronized void leave(String client, Acquisition waiter) {
    Deque<Acquisition> line = lines.get(client);
    if (line != null && line.remove(waiter) && !line.isEmpty()) {
      line.getFirst().wake();
    } else {
      lines.remove(client);
      hasAny = !lines.isEmpty();
    }
  }

  /** What those ahead of a caller want; all of the client's waiters, for a newcomer. */
  long permitsAhead(String client, Acquisition caller) {
    if (!hasAny) {
      return 0;
    }
    synchronized (this) {
      Deque<Acquisition> line = lines.getOrDefault(client, new ArrayDeque<>(0));
      return line.stream().takeWhile(w -> w != caller).mapToLong(Acquisition::cost).sum();
    }
  }
}
