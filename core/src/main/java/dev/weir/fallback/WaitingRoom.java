package dev.weir.fallback;

import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rate.Keys;
import dev.weir.rule.Caller;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Internal: gives refused callers turns of a rule's bucket. A reserved turn keeps the bucket above
 * its burst, so no newcomer can overtake it.
 *
 * <p>A ticket is its turn's time and a random number. The store holds a stamp under the hash of the
 * ticket and its holder: one permit when it is issued, and a second when it is used. So any node
 * can check it, with no key to share.
 */
public final class WaitingRoom {
  /** Browsers wake a page in the background only once a minute. */
  private static final Duration GRACE = Duration.ofMinutes(2);

  private static final long GRACE_MICROS = GRACE.toSeconds() * 1_000_000;
  private static final int MOST_PLACES = 100_000;
  private static final int ADDRESSES_TO_FILL = 10;
  private static final int FEWEST_FOR_AN_ADDRESS = 10;

  /** Holders come a little late, each by a different time, as waits are told in whole seconds. */
  private static final long BUNCH_MICROS = 2_000_000;

  private static final int TIME_DIGITS = 16;
  private static final Pattern TICKET = Pattern.compile("0[0-9a-f]{47}");

  /** A ticket that is good, and the microseconds until its turn. */
  public record Ticket(String text, String stamp, long turnIn) {}

  private final SecureRandom random = new SecureRandom();
  private final UnaryOperator<String> disguise;
  private final TicketReply replies;
  private final Counter bucket;
  private final Counter stamps;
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
        (long) Math.min(longest.toSeconds() * 1e6, Math.ceil(MOST_PLACES * microsPerPermit));
    Duration life = Duration.of(longestWait, ChronoUnit.MICROS).plus(GRACE).plusSeconds(1);
    stamps = Counter.hidden(rule, "tickets", Limit.of(2, life.truncatedTo(ChronoUnit.SECONDS)));
    door =
        Counter.hidden(rule, "door-" + limit.shape(), widened(limit, permitsIn(BUNCH_MICROS) + 1));
    long places = Math.max(FEWEST_FOR_AN_ADDRESS, permitsIn(longestWait) / ADDRESSES_TO_FILL);
    perAddress = Counter.hidden(rule, "places-" + limit.shape(), widened(limit, places));
  }

  private long permitsIn(long micros) {
    return (long) ((double) micros / microsPerPermit);
  }

  private static Limit widened(Limit limit, long permits) {
    return limit.burst(Math.min(limit.capacity() + permits, limit.largestBurst()));
  }

  public Stream<Counter> counters() {
    return Stream.of(stamps, door, perAddress);
  }

  /** The caller's ticket, unless it has none, or one that is forged, another's, used or expired. */
  public @Nullable Ticket presented(Caller caller, String client, Store store) {
    String text = replies.read(caller.request());
    if (text == null || !TICKET.matcher(text).matches()) {
      return null;
    }
    var stamp = new Charge(stamps, stamp(text, caller, client), 0);
    store.charge(stamp);
    long turnIn = HexFormat.fromHexDigitsToLong(text, 0, TIME_DIGITS) - stamp.epoch();
    return stamp.isReported() && stamp.used() == 1 && turnIn > -GRACE_MICROS
        ? new Ticket(text, stamp.client(), turnIn)
        : null;
  }

  private String stamp(String ticket, Caller caller, String client) {
    String holder = Keys.join(Keys.join(client, caller.client()), "" + caller.request().user());
    return disguise.apply(Keys.hash(ticket + holder));
  }

  /**
   * A holder's charges when its turn has come. It has paid the bucket, so it only reads that, and
   * passes a door that keeps hoarded tickets from coming in all at once.
   */
  public Charge[] admit(Ticket ticket, Charge[] usual) {
    Charge[] charges = Arrays.copyOf(usual, usual.length + 2);
    for (int i = 0; i < usual.length; i++) {
      if (usual[i].counter() == bucket) {
        charges[i] = new Charge(bucket, usual[i].client(), 0, 2 * longestWait + GRACE_MICROS);
        charges[usual.length] = new Charge(door, usual[i].client(), usual[i].cost());
      }
    }
    charges[usual.length + 1] = new Charge(stamps, ticket.stamp, 1);
    return charges;
  }

  /** Whether a charge that does not fit is one that a ticket helps with. */
  public boolean isOwn(Charge charge) {
    String id = charge.counter().id();
    return id.equals(bucket.id()) || id.equals(door.id()) || isStamp(charge);
  }

  public boolean isStamp(Charge charge) {
    return charge.counter() == stamps;
  }

  /** Tells a holder of its place again. */
  public Reply remind(Request request, Refusal refusal, Ticket ticket, long cost, long retryIn) {
    long wait = ticket.turnIn > 0 ? ticket.turnIn : retryIn;
    double turns = (double) ticket.turnIn / (microsPerPermit * (double) Math.max(1, cost));
    // Less a hair, for a turn that was rounded up to the microsecond.
    long position = Math.max(1, (long) Math.ceil(turns - 1 / microsPerPermit));
    return replies.write(request, refusal, ticket.text, position, wait);
  }

  /** Gives a newcomer the next turn, if the room has a place for it. */
  public Optional<Reply> issue(
      Caller caller, Refusal refusal, String client, long cost, Store store) {
    if (!TicketReply.canComeBack(caller)) {
      return Optional.empty();
    }
    var turn = new Charge(bucket, client, cost, longestWait);
    var place = new Charge(perAddress, disguise.apply(Keys.join(client, caller.client())), cost);
    if (!store.charge(turn, place)) {
      return Optional.empty();
    }
    byte[] number = new byte[16];
    random.nextBytes(number);
    HexFormat hex = HexFormat.of();
    String text = hex.toHexDigits(turn.epoch() + turn.turnIn()) + hex.formatHex(number);
    var stamp = new Charge(stamps, stamp(text, caller, client), 1);
    if (!store.charge(stamp) || !stamp.isTaken() || !turn.isTaken()) {
      store.refund(turn, place);
      return Optional.empty();
    }
    var ticket = new Ticket(text, stamp.client(), turn.turnIn());
    return Optional.of(remind(caller.request(), refusal, ticket, cost, 1));
  }
}
