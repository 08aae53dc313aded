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
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The step {@code waiting-room}: it gives a refused caller a ticket for a later turn of the rule's
 * token bucket.
 *
 * <p>Issuing a ticket takes the permit in advance. That keeps the bucket overdrawn, so no newcomer
 * can overtake a holder. A holder who comes back on time is admitted without paying again.
 *
 * <p>A ticket's text is its turn's time and serial number, and a random number. Until it is used,
 * the store counts one permit under the hash of the ticket and its holder. So any node can check
 * it, with no key to share.
 */
public final class WaitingRoom {
  /**
   * How long a ticket is good after its turn. Browsers wake a background page only once a minute.
   */
  static final Duration GRACE = Duration.ofMinutes(2);

  private static final long GRACE_MICROS = GRACE.toSeconds() * 1_000_000;
  private static final long ANY_WAIT = TimeUnit.DAYS.toMicros(36_500);
  private static final int MAX_PLACES = 100_000;
  private static final int ADDRESSES_TO_FILL = 10;
  private static final int MIN_PLACES_PER_ADDRESS = 10;

  /** Holders come a little late, each by a different time, as waits are told in whole seconds. */
  private static final long JITTER_MICROS = 2_000_000;

  private static final int DIGITS = 16;
  private static final Pattern TICKET = Pattern.compile("0[0-9a-f]{47}");

  /**
   * A ticket that a caller has shown.
   *
   * @param key what it is registered under in the store; null if an outage prevents the check
   * @param turnIn the microseconds until its turn
   */
  public record Ticket(String text, @Nullable String key, long turnIn) {}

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

  /** Limits the places that one address may hold. */
  private final Counter perAddress;

  private final double microsPerPermit;
  private final long longestWait;

  public WaitingRoom(Counter bucket, Duration longest, UnaryOperator<String> storeHash) {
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
    long burst = Math.min(limit.capacity() + permitsIn(JITTER_MICROS) + 1, limit.largestBurst());
    entryRate = Counters.hidden(rule, "door-" + limit.shape(), limit.burst(burst));
    long places = Math.max(MIN_PLACES_PER_ADDRESS, permitsIn(longestWait) / ADDRESSES_TO_FILL);
    perAddress = Counters.hidden(rule, "places", Limit.of(places, timeToLive));
  }

  private long permitsIn(long micros) {
    return (long) ((double) micros / microsPerPermit);
  }

  public Stream<Counter> counters() {
    return Stream.of(issued, redemptions, entryRate, perAddress);
  }

  /** The text of the request's ticket, if it shows anything like one. */
  public @Nullable String ticketText(Request request) {
    String text = replies.read(request);
    return text != null && TICKET.matcher(text).matches() ? text : null;
  }

  /** The ticket, unless it is forged, another's, used or expired. */
  public @Nullable Ticket check(String text, Caller caller, String client, Store store) {
    var registration = new Charge(issued, ticketKey(text, caller, client), 0);
    Charge queue = read(client);
    store.charge(registration, queue);
    long byTime = HexFormat.fromHexDigitsToLong(text, 0, DIGITS) - registration.epoch();
    if (!registration.isReported() || (registration.isShare() && registration.used() == 0)) {
      return new Ticket(text, null, registration.isReported() ? Math.min(byTime, longestWait) : 0);
    }
    if (registration.used() == 0 || byTime <= -GRACE_MICROS) {
      return null;
    }
    // After the limit has been raised, the turn comes before its time.
    long serial = HexFormat.fromHexDigitsToLong(text, DIGITS, 2 * DIGITS);
    long behind = Math.floorMod(queue.serial() - serial, Charge.SERIALS);
    long bySerial =
        queue.isReported() ? queue.timeToDrain(queue.used() - queue.capacity() - behind) : byTime;
    return new Ticket(text, registration.client(), Math.min(byTime, bySerial));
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
  public void admitted(Ticket ticket, Caller caller, String client, Store store) {
    try {
      if (ticket.key != null) {
        Refunds.giveBack(store, issued, ticket.key, 1);
        Refunds.giveBack(store, perAddress, address(caller, client), 1);
      }
    } catch (StoreException e) {
      // In an outage, both run out by themselves.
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
    String client = refused.client();
    var place = new Charge(perAddress, address(caller, client), 1);
    var turn = new Charge(bucket, client, cost, longestWait);
    // The turn comes last and by itself: once others are behind it, it cannot be given back.
    if (!TicketReply.canComeBack(caller) || !hasRoom(refused, store) || !store.charge(place)) {
      return Optional.empty();
    }
    if (store.charge(turn) && turn.isTaken()) {
      HexFormat hex = HexFormat.of();
      String text =
          hex.toHexDigits(turn.epoch() + turn.turnIn())
              + hex.toHexDigits(turn.serial())
              + hex.toHexDigits(random.nextLong());
      var registration = new Charge(issued, ticketKey(text, caller, client), 1);
      if (store.charge(registration)) {
        var ticket = new Ticket(text, registration.client(), turn.turnIn());
        return Optional.of(remind(caller.request(), refusal, ticket, cost, 1));
      }
    }
    store.refund(turn, place);
    return Optional.empty();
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
