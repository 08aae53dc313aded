package dev.weir.memory;

import dev.weir.share.Shares;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Which address has brought which of a table's clients, and how much each address holds.
 *
 * <p>Most addresses bring one client, and a record of that would double its memory. So an address
 * owns its clients only from the second that it brings within a thousand newcomers or so.
 */
final class Owners {
  private static final int RECENT_BITS = 10;

  /** A map's node and slot. */
  private static final long CLIENT_BYTES = 40;

  /** Its text, and its entries here and in the shares. */
  private static final long ADDRESS_BYTES = 208;

  private final MemoryBudget budget;
  private final Map<String, String> addressByClient = new ConcurrentHashMap<>();

  /** Each request has its own copy of the text, and only the first is kept. */
  private final Map<String, String> addresses = new HashMap<>();

  private final Shares shares = new Shares();

  /** Random, so that nobody can choose two addresses that keep replacing each other. */
  private final int multiplier = ThreadLocalRandom.current().nextInt() | 1;

  private int @Nullable [] recentHashes;
  private volatile long most;

  Owners(MemoryBudget budget) {
    this.budget = budget;
  }

  @Nullable String of(String client) {
    return addressByClient.get(client);
  }

  synchronized long heldBy(String address) {
    return shares.heldBy(address);
  }

  synchronized @Nullable String heaviest() {
    return shares.largest();
  }

  /** What the {@link #heaviest} holds. */
  long most() {
    return most;
  }

  /** Notes a new client of so many bytes. Returns the bytes that the note takes. */
  long add(String client, @Nullable String address, long bytes) {
    if (address == null) {
      return 0;
    }
    synchronized (this) {
      String known = addresses.get(address);
      if (known == null && !isRecent(address)) {
        return 0;
      }
      addresses.putIfAbsent(address, address);
      addressByClient.put(client, known == null ? address : known);
      change(address, budget.amountOf(bytes + CLIENT_BYTES));
      return CLIENT_BYTES + (known == null ? ADDRESS_BYTES : 0);
    }
  }

  private boolean isRecent(String address) {
    if (recentHashes == null) {
      recentHashes = new int[1 << RECENT_BITS];
    }
    int hash = address.hashCode();
    int index = (hash * multiplier) >>> (Integer.SIZE - RECENT_BITS);
    boolean isRecent = recentHashes[index] == hash;
    recentHashes[index] = hash;
    return isRecent;
  }

  /** Adds to what the client's address holds, and returns that address, if it has one. */
  @Nullable String grew(String client, long bytes) {
    if (of(client) == null) {
      return null;
    }
    synchronized (this) {
      String address = of(client);
      if (address != null) {
        change(address, bytes);
      }
      return address;
    }
  }

  /** Undoes {@link #add}, for a client that has so many bytes by now. */
  long remove(String client, long bytes) {
    if (of(client) == null) {
      return 0;
    }
    synchronized (this) {
      String address = Objects.requireNonNull(addressByClient.remove(client));
      change(address, -Math.min(shares.heldBy(address), budget.amountOf(bytes + CLIENT_BYTES)));
      boolean wasLast = shares.heldBy(address) == 0 && addresses.remove(address) != null;
      return CLIENT_BYTES + (wasLast ? ADDRESS_BYTES : 0);
    }
  }

  private void change(String address, long amount) {
    shares.take(address, amount);
    String heaviest = shares.largest();
    most = heaviest == null ? 0 : shares.heldBy(heaviest);
  }
}
