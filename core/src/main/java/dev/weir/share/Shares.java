package dev.weir.share;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * How much of something scarce each client holds. A share is no fixed part, since nobody knows how
 * many clients there will be. One client may have most of what nobody else wants, and there are two
 * ways to keep room for the others:
 *
 * <ul>
 *   <li>What can be taken away, as a place in a queue, may fill up. A newcomer then takes from the
 *       client that has the most: see {@link #toTakeFrom}.
 *   <li>What cannot, as a thread that waits for an upload, never fills up through one client. The
 *       less is free, the less a client may hold: see {@link #mayTake}.
 * </ul>
 *
 * <p>The owner keeps the things themselves, and calls this under its own lock. A client that holds
 * nothing takes no memory.
 */
public final class Shares {
  /** So a client alone gets three quarters, the next three quarters of the rest, and so on. */
  private static final int HELD_FOR_EACH_FREE = 3;

  private static final int SMALL_ONES_IN_WHOLE = 16;

  private static final class Holder {
    final String client;
    long amount;

    Holder(String client) {
      this.client = client;
    }
  }

  private final Map<String, Holder> byClient = new HashMap<>();
  private final TreeSet<Holder> byAmount =
      new TreeSet<>(
          Comparator.<Holder>comparingLong(holder -> holder.amount)
              .thenComparing(holder -> holder.client));
  private long total;

  public long heldBy(String client) {
    Holder holder = byClient.get(client);
    return holder == null ? 0 : holder.amount;
  }

  /** What all clients hold together. */
  public long total() {
    return total;
  }

  public void take(String client, long amount) {
    Holder holder = byClient.computeIfAbsent(client, Holder::new);
    byAmount.remove(holder);
    holder.amount += amount;
    total += amount;
    if (holder.amount > 0) {
      byAmount.add(holder);
    } else {
      byClient.remove(client);
    }
  }

  /** Gives back no more than the client holds. */
  public void giveBack(String client, long amount) {
    take(client, -Math.min(amount, heldBy(client)));
  }

  /** Whether the client may take so much of what is free, and keep it for as long as it likes. */
  public boolean mayTake(String client, long amount, long free) {
    return isWithinShare(heldBy(client), amount, free);
  }

  /**
   * The rule of {@link #mayTake}, for an owner that does the counting elsewhere. A client that
   * holds nothing may take the last that is free.
   */
  public static boolean isWithinShare(long held, long amount, long free) {
    return amount <= free
        && (held == 0 || (double) (held + amount) <= HELD_FOR_EACH_FREE * (double) (free - amount));
  }

  /** The most that {@link #isWithinShare} lets a client add, in small steps, to what it holds. */
  public static long mostToTake(long held, long free) {
    return Math.max(0, free - (held + free + HELD_FOR_EACH_FREE) / (HELD_FOR_EACH_FREE + 1));
  }

  /** Whether a client holds too little of the whole to be the reason why little is free. */
  public static boolean isSmall(long held, long whole) {
    return held <= whole / SMALL_ONES_IN_WHOLE;
  }

  /** The client that holds the most, if any holds anything. */
  public @Nullable String largest() {
    return byAmount.isEmpty() ? null : byAmount.last().client;
  }

  /**
   * The client that has to give up this amount to that one, when nothing is free. It is the one
   * with the most, unless it would then have less than the newcomer.
   */
  public @Nullable String toTakeFrom(String newcomer, long amount) {
    String largest = largest();
    return largest != null && heldBy(largest) - amount >= heldBy(newcomer) + amount
        ? largest
        : null;
  }
}
