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
 * Internal: gives refused callers turns of a rule's bucket. A reserved turn keeps the bucket above
 * its burst, so no newcomer can overtake it.
 *
 * <p>A ticket is its turn's time and serial, and a random number. The store holds a stamp under the
 * hash of the ticket and its holder until it is used. So any node can check it, with no key to
 * share.
 */
public final class WaitingRoom {
  /** Browsers wake a page in the background only once a minute. */
  private static final Duration GRACE = Duration.ofMinutes(2);

  private static final long GRACE_MICROS = GRACE.toSeconds() * 1_000_000;
  private static final long ANY_WAIT = TimeUnit.DAYS.toMicros(36_500);
  private static final int MOST_PLACES = 100_000;
  private static final int ADDRESSES_TO_FILL = 10;
  private static final int FEWEST_FOR_AN_ADDRESS = 10;

  /** Holders come a little late, each by a different time, as waits are told in whole seconds. */
  private static final long BUNCH_MICROS = 2_000_000;

  private static final int DIGITS = 16;
  private static final Pattern TICKET = Pattern.compile("0[0-9a-f]{47}");

  /**
   * Internal: a ticket that a caller has shown.
   *
   * @param stamp null if an outage keeps that from being checked
   * @param turnIn the microseconds until its turn
   */
  public record Ticket(String text, @Nullable String stamp, long turnIn) {}

  private final SecureRandom random = new SecureRandom();
  private final UnaryOperator<String> disguise;
  private final TicketReply replies;
  private final Counter bucket;
  private final Counter stamps;
  private final Counter punches;
  private final Counter door;
  private final Counter perAddress;
  private final double microsPerPermit;
  private final long longestWait;

  public WaitingRoom(Counter bucket, Duration longest, UnaryOperator<String> disguise) {
    this.bucket = bucket;
    this.disguise = disguise;
    String rule = bucket.rule();
    Limit limit = bucket.limit();
    replies = new TicketReply(rule, GRACE);
    microsPerPermit = (double) limit.periodMicros() / (double) limit.count();
    longestWait =
        (long)
            Math.min((double) longest.toSeconds() * 1e6, Math.ceil(MOST_PLACES * microsPerPermit));
    Duration life = Duration.ofSeconds(longestWait / 1_000_000 + 1).plus(GRACE);
    stamps = Counter.hidden(rule, "tickets", Limit.of(1, life));
    punches = Counter.hidden(rule, "punches", Limit.of(1, Duration.ofSeconds(30)));
    long bunch = Math.min(limit.capacity() + permitsIn(BUNCH_MICROS) + 1, limit.largestBurst());
    door = Counter.hidden(rule, "door-" + limit.shape(), limit.burst(bunch));
    long places = Math.max(FEWEST_FOR_AN_ADDRESS, permitsIn(longestWait) / ADDRESSES_TO_FILL);
    perAddress = Counter.hidden(rule, "places", Limit.of(places, life));
  }

  private long permitsIn(long micros) {
    return (long) ((double) micros / microsPerPermit);
  }

  public Stream<Counter> counters() {
    return Stream.of(stamps, punches, door, perAddress);
  }

  /** The text of the request's ticket, if it shows anything like one. */
  public @Nullable String shown(Request request) {
    String text = replies.read(request);
    return text != null && TICKET.matcher(text).matches() ? text : null;
  }

  /** The ticket, unless it is forged, another's, used or expired. */
  public @Nullable Ticket check(String text, Caller caller, String client, Store store) {
    var stamp = new Charge(stamps, stamp(text, caller, client), 0);
    Charge queue = read(client);
    store.charge(stamp, queue);
    long byTime = HexFormat.fromHexDigitsToLong(text, 0, DIGITS) - stamp.epoch();
    if (!stamp.isReported() || (stamp.isShare() && stamp.used() == 0)) {
      return new Ticket(text, null, stamp.isReported() ? Math.min(byTime, longestWait) : 0);
    }
    if (stamp.used() == 0 || byTime <= -GRACE_MICROS) {
      return null;
    }
    // After the limit has been raised, the turn comes before its time.
    long serial = HexFormat.fromHexDigitsToLong(text, DIGITS, 2 * DIGITS);
    long behind = Math.floorMod(queue.serial() - serial, Charge.SERIALS);
    long bySerial =
        queue.isReported() ? queue.timeToDrain(queue.used() - queue.capacity() - behind) : byTime;
    return new Ticket(text, stamp.client(), Math.min(byTime, bySerial));
  }

  /** Reads the bucket, and fits however long its queue is. */
  private Charge read(String client) {
    return new Charge(bucket, client, 0, ANY_WAIT);
  }

  /** A user who is signed in keeps the ticket when the address changes, as a phone's does. */
  private String stamp(String ticket, Caller caller, String client) {
    String user = caller.request().user();
    String holder = user != null ? Keys.of(user) : Keys.standIn(caller.client());
    return disguise.apply(Keys.hash(ticket + Keys.join(client, holder)));
  }

  private String address(Caller caller, String client) {
    return disguise.apply(Keys.join(client, caller.client()));
  }

  /**
   * A request's charges under this rule. Everyone passes a door at the rule's rate, so that hoarded
   * tickets admit no more. A holder whose turn has come has paid the bucket, and has its ticket
   * punched, which only one of parallel requests can.
   */
  public Charge[] charges(Charge[] usual, String client, long cost, @Nullable Ticket ticket) {
    String stamp = ticket != null && ticket.turnIn <= 0 ? ticket.stamp : null;
    Charge[] charges = Arrays.copyOf(usual, usual.length + (stamp == null ? 1 : 2));
    charges[usual.length] = new Charge(door, client, cost);
    if (stamp != null) {
      charges[usual.length + 1] = new Charge(punches, stamp, 1);
      Arrays.asList(charges).replaceAll(each -> each.counter() == bucket ? read(client) : each);
    }
    return charges;
  }

  /** Whether a charge that does not fit is one that a ticket helps with. */
  public boolean isOwn(Charge charge) {
    String id = charge.counter().id();
    return id.equals(bucket.id()) || id.equals(door.id()) || isPunch(charge);
  }

  public boolean isPunch(Charge charge) {
    return charge.counter().id().equals(punches.id());
  }

  /** A holder has come in, so its ticket is void and its address has a place again. */
  public void admitted(Ticket ticket, Caller caller, String client, Store store) {
    try {
      if (ticket.stamp != null) {
        Refunds.giveBack(store, stamps, ticket.stamp, 1);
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
      var stamp = new Charge(stamps, stamp(text, caller, client), 1);
      if (store.charge(stamp)) {
        var ticket = new Ticket(text, stamp.client(), turn.turnIn());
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
