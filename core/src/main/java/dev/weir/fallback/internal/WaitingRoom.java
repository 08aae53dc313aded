package dev.weir.fallback.internal;

import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rate.Keys;
import dev.weir.rule.Limit;
import dev.weir.rule.internal.Caller;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.store.internal.Counters;
import dev.weir.store.internal.Refunds;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The step {@code waiting-room}: it gives a refused caller a ticket for a later turn of the rule's
 * token bucket.
 *
 * <p>Issuing a ticket takes the permit in advance. That keeps the bucket overdrawn, so no newcomer
 * can overtake a holder. A holder who comes back on time is admitted without paying again. {@link
 * Places} bounds the turns of one address, and {@link ExtraTurns} passes on those that it leaves.
 *
 * <p>A ticket's text is a {@link TicketText}. Until it is used, the store counts one permit under
 * the hash of the ticket and its holder. So any node can check it, with no key to share.
 */
public final class WaitingRoom {
  /**
   * How long a ticket is good after its turn. Browsers wake a background page only once a minute.
   */
  static final Duration GRACE = Duration.ofMinutes(2);

  /** Holders come a little late, each by a different time, as waits are told in whole seconds. */
  static final long JITTER_MICROS = 2_000_000;

  static final long ANY_WAIT = TimeUnit.DAYS.toMicros(36_500);

  private static final long GRACE_MICROS = GRACE.toSeconds() * 1_000_000;
  private static final int MAX_PLACES = 100_000;
  private static final int FEWEST_ORDINARY_TURNS = 3;
  private static final int MOST_ORDINARY_TURNS = 10;

  /**
   * A ticket that a caller has shown.
   *
   * @param key what it is registered under in the store; null if an outage prevents the check
   * @param turnIn the microseconds until its turn
   * @param placeEnd when its address has the place back, by the store's clock
   */
  public record Ticket(String text, @Nullable String key, long turnIn, long placeEnd) {}

  private final SecureRandom random = new SecureRandom();
  private final UnaryOperator<String> storeHash;
  private final TicketReply replies;
  private final Counter bucket;

  /** One permit for each valid ticket. */
  private final Counter issued;

  /** Lets a ticket be used once. */
  private final Counter redemptions;

  /** Limits how fast callers come in, with or without a ticket. */
  private final Counter entryRate;

  private final Places places;
  private final ExtraTurns extras;

  /** How many of an address's turns are not extra, and so stand idle if it leaves. */
  private final long ordinaryTurns;

  private final double microsPerPermit;
  private final long longestWait;

  /** {@code rulesWait} is how far ahead a request may reserve a turn without a ticket. */
  public WaitingRoom(
      Counter bucket, Duration longest, Duration rulesWait, UnaryOperator<String> storeHash) {
    this.bucket = bucket;
    this.storeHash = storeHash;
    String rule = bucket.rule();
    Limit limit = bucket.limit();
    replies = new TicketReply(rule);
    microsPerPermit = (double) limit.periodMicros() / (double) limit.count();
    longestWait =
        (long)
            Math.min((double) longest.toSeconds() * 1e6, Math.ceil(MAX_PLACES * microsPerPermit));
    Duration timeToLive = Duration.ofSeconds(longestWait / 1_000_000 + 1).plus(GRACE);
    issued = Counters.hidden(rule, "tickets", Limit.of(1, timeToLive));
    redemptions = Counters.hidden(rule, "punches", Limit.of(1, Duration.ofSeconds(30)));
    long jitter = permitsIn(JITTER_MICROS);
    long burst = Math.min(limit.capacity() + jitter + 1, limit.largestBurst());
    entryRate = Counters.hidden(rule, "door-" + limit.shape(), limit.burst(burst));
    places = new Places(rule, timeToLive);
    long margin = permitsIn(JITTER_MICROS + TimeUnit.MICROSECONDS.convert(rulesWait));
    extras = new ExtraTurns(bucket, timeToLive, Math.min(margin, MAX_PLACES));
    ordinaryTurns = Math.max(FEWEST_ORDINARY_TURNS, Math.min(jitter, MOST_ORDINARY_TURNS));
  }

  private long permitsIn(long micros) {
    return (long) ((double) micros / microsPerPermit);
  }

  public Stream<Counter> counters() {
    return Stream.concat(
        Stream.of(issued, redemptions, entryRate, places.counter()), extras.counters());
  }

  /** The text of the request's ticket, if it shows anything like one. */
  public @Nullable String ticketText(Request request) {
    String text = replies.read(request);
    return TicketText.matches(text) ? text : null;
  }

  /** The ticket, unless it is forged, another's, used or expired. */
  public @Nullable Ticket check(String text, Caller caller, String client, Store store) {
    TicketText ticket = TicketText.parse(text);
    var registration = new Charge(issued, ticketKey(text, caller, client), 0);
    Charge queue = read(client);
    Charge claims = extras.readClaims(client);
    var entries = new Charge(entryRate, client, 0, ANY_WAIT);
    Charge expected = extras.expect(client, 0);
    store.charge(registration, queue, claims, entries, expected);
    long byTime = ticket.turn() - registration.epoch();
    if (!registration.isReported() || (registration.isShare() && registration.used() == 0)) {
      long turnIn = registration.isReported() ? Math.min(byTime, longestWait) : 0;
      return new Ticket(text, null, turnIn, 0);
    }
    if (registration.used() == 0 || byTime <= -GRACE_MICROS) {
      return null;
    }
    long lapse = registration.at() + byTime + GRACE_MICROS;
    long placeEnd = lapse + (ticket.place() - (int) lapse);
    if (!queue.isReported()) {
      return new Ticket(text, registration.client(), byTime, placeEnd);
    }
    // After the limit has been raised, the turn comes before its time.
    long ahead =
        queue.used() - queue.capacity() - TicketText.since(ticket.serial(), queue.serial());
    long ownTurn = Math.min(byTime, queue.timeToDrain(ahead));
    long claimed = ExtraTurns.claimedSince(ticket, claims);
    long stillAhead = ahead - Math.max(0, ticket.extrasAhead() - claimed);
    long turnIn =
        Math.min(ownTurn, withClaims(queue.timeToDrain(stillAhead), claimed, registration));
    boolean isLate = byTime < -JITTER_MICROS || stillAhead < -permitsIn(JITTER_MICROS);
    if (isLate && ticket.isExtra() && ExtraTurns.unexpected(queue, expected) == 0) {
      turnIn = waitWhenLate(entries);
    }
    return new Ticket(text, registration.client(), turnIn, placeEnd);
  }

  /** How long a wait becomes if extra turns go on being claimed as since the ticket was issued. */
  private long withClaims(long wait, long claimed, Charge registration) {
    double claimedMicros = (double) claimed * microsPerPermit;
    long age = issued.life() - (registration.lastExpiry() - registration.at());
    if (wait == 0 || claimed == 0) {
      return wait;
    }
    return claimedMicros >= age ? ANY_WAIT : (long) ((double) wait / (1 - claimedMicros / age));
  }

  /**
   * An extra ticket that is late takes its turn back from those who have moved up. If none of them
   * waits any longer, it leaves half of the room for arrivals to the others. Else an address that
   * has hoarded its tickets, and asks fastest, would keep out the holders who are on time.
   */
  private long waitWhenLate(Charge entries) {
    long room = bucket.limit().capacity() + permitsIn(JITTER_MICROS) / 2;
    return entries.timeToDrain(entries.used() + 1 - room);
  }

  /** Reads the bucket, and fits however long its queue is. */
  private Charge read(String client) {
    return new Charge(bucket, client, 0, ANY_WAIT);
  }

  /** A user who is signed in keeps the ticket when the address changes, as a phone's does. */
  private String ticketKey(String ticket, Caller caller, String client) {
    String user = caller.request().user();
    String holder = user != null ? Keys.of(user) : Keys.ofAddress(caller.client());
    return storeHash.apply(Keys.hash(ticket + Keys.join(client, holder)));
  }

  private String address(Caller caller, String client) {
    return storeHash.apply(Keys.join(client, caller.client()));
  }

  /**
   * A request's charges under this rule. Everyone also pays {@code entryRate}, so that hoarded
   * tickets cannot come in all at once. A holder whose turn has come has paid the bucket already,
   * and redeems its ticket instead, which only one of several parallel requests can do.
   */
  public Charge[] charges(Charge[] usual, String client, long cost, @Nullable Ticket ticket) {
    String key = ticket != null && ticket.turnIn <= 0 ? ticket.key : null;
    Charge[] charges = Arrays.copyOf(usual, usual.length + (key == null ? 1 : 2));
    charges[usual.length] = new Charge(entryRate, client, cost);
    if (key != null) {
      charges[usual.length + 1] = new Charge(redemptions, key, 1);
      Arrays.asList(charges).replaceAll(each -> each.counter() == bucket ? read(client) : each);
    }
    return charges;
  }

  /** Whether a charge that does not fit is one that a ticket helps with. */
  public boolean helpsWith(Charge charge) {
    String id = charge.counter().id();
    return id.equals(bucket.id()) || id.equals(entryRate.id()) || isRedemption(charge);
  }

  public boolean isRedemption(Charge charge) {
    return charge.counter().id().equals(redemptions.id());
  }

  /** A holder has come in, so its ticket is void and its address has a place again. */
  public void admitted(Ticket ticket, Caller caller, String client, long cost, Store store) {
    try {
      if (ticket.key != null) {
        Refunds.giveBack(store, issued, ticket.key, 1);
        places.giveBack(address(caller, client), ticket.placeEnd, store);
        if (TicketText.parse(ticket.text).isExtra()) {
          extras.claim(client, cost, store);
        }
      }
    } catch (StoreException e) {
      // In an outage, the ticket and the place run out by themselves.
    }
  }

  /** Tells a holder of its place again. */
  public Reply remind(Request request, Refusal refusal, Ticket ticket, long cost, long retryIn) {
    long wait = ticket.turnIn > 0 ? ticket.turnIn : retryIn;
    // Less a microsecond, by which a turn may have been rounded up.
    double turns = (double) (ticket.turnIn - 1) / (microsPerPermit * (double) Math.max(1, cost));
    return replies.write(request, refusal, ticket.text, Math.max(1, (long) Math.ceil(turns)), wait);
  }

  /** Gives a newcomer the next turn, if there is room. {@code refused} is its bucket's charge. */
  public Optional<Reply> issue(
      Caller caller, Refusal refusal, Charge refused, long cost, Store store) {
    if (!TicketReply.canComeBack(caller) || !hasRoom(refused, store)) {
      return Optional.empty();
    }
    String client = refused.client();
    long permits = Math.max(1, cost);
    long wait = refused.timeToDrain(refused.used() + cost - refused.capacity());
    long free = permitsIn(Math.max(0, longestWait - wait) + 1) / permits + 1;
    // An address that makes up clients has places with each, but only its share of the store.
    Charge place =
        places
            .charge(
                address(caller, client),
                free,
                permitsIn(longestWait + 1) / permits,
                wait + GRACE_MICROS)
            .from(refused.address());
    Charge before = extras.expect(client, 0);
    if (!store.charge(place, before)) {
      return Optional.empty();
    }
    long held = Math.max(0, place.used() - 1);
    // Turns that were passed on stay in the queue after their places have come back. They count
    // here, or an address could fill the room by taking its share again and again.
    long counted =
        isExtra(place) ? Math.max(held, ExtraTurns.unexpected(refused, before) / permits) : held;
    double leftFree = (double) Places.toLeaveFree(counted) * (double) permits * microsPerPermit;
    // The turn comes after the place: once others are behind it, it cannot be given back.
    Charge turn =
        new Charge(bucket, client, cost, longestWait - (long) leftFree).from(place.address());
    return Optional.ofNullable(reserve(turn, place, caller, store))
        .map(ticket -> remind(caller.request(), refusal, ticket, cost, 1));
  }

  private boolean isExtra(Charge place) {
    return place.used() > ordinaryTurns;
  }

  /** Takes the turn and registers its ticket, or gives the place back. */
  private @Nullable Ticket reserve(Charge turn, Charge place, Caller caller, Store store) {
    String client = turn.client();
    boolean isExtra = isExtra(place);
    Charge expected = extras.expect(client, isExtra ? 0 : turn.cost()).from(turn.address());
    Charge claims = extras.readClaims(client);
    if (!store.charge(turn, expected, claims) || !turn.isTaken()) {
      store.refund(expected, place);
      return null;
    }
    int extrasAhead = extras.ahead(turn, expected, isExtra ? (place.used() - 1) * turn.cost() : 0);
    Charge kept = places.prolong(place, turn.turnIn() + GRACE_MICROS, store);
    String text =
        new TicketText(
                isExtra,
                turn.epoch() + turn.turnIn(),
                (int) kept.lastExpiry(),
                (int) turn.serial(),
                random.nextLong(),
                extrasAhead,
                (int) claims.serial())
            .format();
    Charge registration =
        new Charge(issued, ticketKey(text, caller, client), 1).from(turn.address());
    if (!store.charge(registration)) {
      store.refund(turn, expected, kept);
      return null;
    }
    long turnIn = turn.timeToDrain(turn.used() - turn.capacity() - extrasAhead);
    return new Ticket(text, registration.client(), turnIn, kept.lastExpiry());
  }

  /** Also cuts a queue that a lowered limit has made longer than any ticket lasts. */
  private boolean hasRoom(Charge refused, Store store) {
    long excess = refused.used() - refused.capacity() - permitsIn(longestWait) - 1;
    if (excess > 0) {
      try {
        Refunds.giveBack(store, bucket, refused.client(), excess);
      } catch (StoreException e) {
        // The next newcomer tries again.
      }
    }
    return refused.retryIn() <= longestWait;
  }
}
