package dev.weir.wait;

import dev.weir.share.Shares;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The places in one rule's queue, shared fairly between clients. One client may fill the queue
 * while nobody else wants a place. When it is full, or when all queues together have reached {@code
 * max-waiting}, a newcomer takes over a place of the client that has the most.
 *
 * <p>A turn in a bucket that all clients share cannot be taken over, since one that is given back
 * may be lost. So there each sender has to leave some turns free, once there are several senders.
 */
public final class WaitQueue {
  /** So long after a second sender has wanted a turn, room is kept for others. */
  private static final long CONTESTED_MICROS = TimeUnit.HOURS.toMicros(1);

  private final Waiters waiters;

  /** The places of all rules, and the lock of all queues. */
  private final QueuePlaces all;

  private final QueuePlaces own = new QueuePlaces();
  private final Shares turns = new Shares();
  private @Nullable String lastSender;
  private long contestedUntil = Long.MIN_VALUE;

  public WaitQueue(Waiters waiters) {
    this.waiters = waiters;
    this.all = waiters.places;
  }

  /**
   * Gives the calling thread a free place, or else one of a client that has more than its share.
   *
   * @param key what the rule counts the waiter under; null for a turn in a bucket that all share
   * @return null if there is neither
   */
  public @Nullable Place enter(String sender, @Nullable String key, int length) {
    var place = new Place(this, waiters, sender, key);
    synchronized (all) {
      QueuePlaces full = own.size() >= length ? own : all.size() >= waiters.max() ? all : null;
      if (full != null) {
        Place taken = full.toTakeOver(place);
        if (taken == null) {
          place.registration.leave();
          return null;
        }
        taken.queue.leave(taken);
        taken.lose();
      }
      own.add(place);
      all.add(place);
      if (key == null) {
        turns.take(sender, 1);
      }
      return place;
    }
  }

  /**
   * Whether a sender may have one more turn in a bucket that all share.
   *
   * @param turnsLeft how many are still to be had within the sender's wait
   */
  public boolean mayTakeTurn(String sender, long turnsLeft, int length) {
    long now = waiters.now();
    synchronized (all) {
      if (lastSender != null && !lastSender.equals(sender)) {
        contestedUntil = now + CONTESTED_MICROS;
      }
      lastSender = sender;
      return now >= contestedUntil
          || turns.mayTake(sender, 1, Math.min(turnsLeft, length - turns.total()));
    }
  }

  void leave(Place place) {
    synchronized (all) {
      if (place.isLost()) {
        return; // Another thread has it now.
      }
      own.remove(place);
      all.remove(place);
      if (place.key == null) {
        turns.giveBack(place.sender, 1);
      }
    }
  }

  public int size() {
    synchronized (all) {
      return own.size();
    }
  }
}
