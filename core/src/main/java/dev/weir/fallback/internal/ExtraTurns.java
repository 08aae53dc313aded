package dev.weir.fallback.internal;

import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.store.internal.Counters;
import java.time.Duration;
import java.util.stream.Stream;

/**
 * Passes a waiting room's unclaimed turns on to those behind.
 *
 * <p>An address's turns beyond its first few are <i>extra</i>. They may be an office's, or those of
 * one client that throws its tickets away, and nobody can tell which in advance. So they are
 * reserved like any other, but hold up nobody until they are claimed. A ticket notes how many of
 * them are ahead of it, and moves up by that number, less those that have been claimed since. If
 * all are claimed, it is back at its own turn.
 *
 * <p>That number is the rule's bucket less a second one, {@code expected}, which is charged for an
 * ordinary turn when it is issued and for an extra one when it is claimed. All counts are permits.
 */
final class ExtraTurns {
  private static final long MANY = 1_000_000_000_000L;

  private final Counter expected;

  /** Only its serial number is read: the extra permits that have been claimed. */
  private final Counter claims;

  /** A holder stays this far behind, so that one ahead who is a moment late is not overtaken. */
  private final long margin;

  ExtraTurns(Counter bucket, Duration longestLife, long margin) {
    expected = Counters.companion(bucket, "expected", bucket.limit());
    claims = Counters.hidden(bucket.rule(), "claims", Limit.of(MANY, longestLife).burst(MANY));
    this.margin = margin;
  }

  Stream<Counter> counters() {
    return Stream.of(expected, claims);
  }

  /** Adds so many permits to the queue of those that are expected; 0 reads it. */
  Charge expect(String client, long permits) {
    return new Charge(expected, client, permits, WaitingRoom.ANY_WAIT);
  }

  Charge readClaims(String client) {
    return new Charge(claims, client, 0);
  }

  /** The permits in the queue that are not expected, by reports of the two buckets. */
  static long unexpected(Charge queue, Charge expected) {
    // In an outage the rule's bucket may have only a part of its rate, and so is longer anyway.
    return queue.isShare() || expected.isShare()
        ? 0
        : Math.max(0, queue.used() - queue.capacity() - expected.used());
  }

  /** By how much a new turn may move up. {@code own} are those that its address holds. */
  int ahead(Charge turn, Charge expected, long own) {
    long ahead = unexpected(turn, expected) - own - margin - turn.cost();
    return (int) Math.max(0, Math.min(ahead, Integer.MAX_VALUE));
  }

  /** The extra permits that have been claimed since a ticket was issued. */
  static long claimedSince(TicketText ticket, Charge claims) {
    // A count that nobody has added to for long begins again at 0.
    return Math.min(claims.serial(), TicketText.since(ticket.claims(), claims.serial()));
  }

  void claim(String client, long permits, Store store) {
    store.charge(expect(client, permits), new Charge(claims, client, permits));
  }
}
