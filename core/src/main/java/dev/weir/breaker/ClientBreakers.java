package dev.weir.breaker;

import dev.weir.breaker.Sender.Kind;
import dev.weir.rule.BreakerSettings;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A breaker of its own for each client that has lately had a failure. While that is closed, it only
 * hears of the calls that the rule's breaker has let through. Otherwise its client's calls must
 * pass both.
 */
final class ClientBreakers {
  /** Where more clients than this are failing, the rule's breaker has enough to go by. */
  static final int MOST_CLIENTS = 256;

  /** A client whose breaker has opened is kept this many times as long, for its probes. */
  private static final int PATIENCE = 10;

  private static final long SWEEP_MICROS = 1_000_000;

  private static final class Client {
    final Breaker breaker;
    volatile long failedAt;

    /** Whether it is an address whose requests come to where its users can be told from it. */
    volatile boolean passesSignIn;

    Client(Breaker breaker) {
      this.breaker = breaker;
    }

    void failed(long at, Sender sender) {
      failedAt = at;
      passesSignIn = sender.kind() == Kind.ADDRESS;
    }
  }

  private final Map<Sender, Client> clients = new ConcurrentHashMap<>();
  private final Function<Sender, Breaker> newBreaker;
  private volatile long sweptAt;

  ClientBreakers(Function<Sender, Breaker> newBreaker) {
    this.newBreaker = newBreaker;
  }

  boolean isEmpty() {
    return clients.isEmpty();
  }

  /**
   * The sender's breaker, unless that is closed. An address is not refused in front of the sign-in
   * if it can be behind it, since users at that address are clients of their own.
   */
  @Nullable Breaker unlessClosed(@Nullable Sender sender) {
    Client client = sender == null || isEmpty() ? null : clients.get(sender.client());
    return sender == null
            || client == null
            || (client.passesSignIn && sender.kind() == Kind.ADDRESS_SO_FAR)
            || client.breaker.isClosed()
        ? null
        : client.breaker;
  }

  /** Counts a call that is in this window of the rule's breaker. */
  void count(CallResult result, long at, Sender sender, CallWindow window) {
    if (result != CallResult.FAILURE && isEmpty()) {
      return;
    }
    Client client =
        result == CallResult.FAILURE ? failed(at, sender, window) : clients.get(sender.client());
    if (client != null && client.breaker.current() instanceof ClosedState closed) {
      closed.count(result, at, null);
    }
    if (Math.abs(at - sweptAt) >= SWEEP_MICROS) {
      sweep(at);
    }
  }

  void open(long at, Sender sender) {
    Client client = failed(at, sender, null);
    if (client != null) {
      client.breaker.openIfClosed(at);
    }
  }

  /** Null if there is no room for the client. A new one begins with its successes in the window. */
  private synchronized @Nullable Client failed(
      long at, Sender sender, @Nullable CallWindow window) {
    Client client = clients.get(sender.client());
    if (client == null && (clients.size() < MOST_CLIENTS || dropOldestClosed())) {
      client = new Client(newBreaker.apply(sender));
      if (window != null && client.breaker.lastState() instanceof ClosedState closed) {
        window.copySuccesses(sender, closed.window);
      }
    }
    if (client != null) {
      client.failed(at, sender);
      clients.put(sender.client(), client);
    }
    return client;
  }

  private boolean dropOldestClosed() {
    return clients.entrySet().stream()
        .filter(entry -> entry.getValue().breaker.lastState() instanceof ClosedState)
        .min(Comparator.comparingLong(entry -> entry.getValue().failedAt))
        .map(entry -> clients.remove(entry.getKey()))
        .isPresent();
  }

  /** Forgets the clients whose failures are long past. */
  private void sweep(long now) {
    sweptAt = now;
    forget(
        client -> {
          BreakerSettings settings = client.breaker.settings;
          long window = Breaker.micros(settings.window());
          long idle = now - client.failedAt;
          return client.breaker.isClosed()
              ? idle > window
              : idle / PATIENCE > Math.max(window, Breaker.micros(settings.openFor()));
        });
  }

  void forgetClosed() {
    forget(client -> client.breaker.isClosed());
  }

  void forgetAll() {
    forget(client -> true);
  }

  private void forget(Predicate<Client> test) {
    clients.forEach(
        (sender, client) -> {
          if (test.test(client) && clients.remove(sender, client)) {
            client.breaker.use(client.breaker.settings, false); // so that listeners hear of it
          }
        });
  }

  void use(BreakerSettings settings) {
    clients.values().forEach(client -> client.breaker.use(settings, null));
  }

  int countOpen() {
    return (int)
        clients.values().stream()
            .filter(client -> client.breaker.current() instanceof OpenState)
            .count();
  }
}
