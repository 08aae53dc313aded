package dev.weir.store;

import dev.weir.rule.Limit;
import org.jspecify.annotations.Nullable;

/**
 * Permits that one client asks of one counter. The store reports the usage that it found, and the
 * remaining permits and the waits follow from that. Once taken, it is the receipt for a refund.
 *
 * <p>Times are in microseconds. A charge belongs to one thread at a time. The class is not final
 * only so that one object can be both the charge and the decision that a caller gets.
 */
public class Charge {
  /** The wait of a charge that can never fit. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final long RETRY_UNCOUNTED = 5_000_000;
  private static final long RETRY_IN_FLIGHT = 1_000_000;

  /** A bucket's serial counts modulo this, which a Lua number holds exactly. */
  public static final long SERIALS = 1L << 52;

  // Numbers and not an enum, since storing a reference costs a garbage collector's barrier.
  private static final byte READ = 1;
  private static final byte TAKEN = 2;
  private static final byte UNAVAILABLE = 3;
  private static final byte TOO_MANY_KEYS = 4;

  /** What most charges lack. It is kept apart, so that they stay small. */
  private record Extras(long longestWait, @Nullable String address) {}

  private final Counter counter;
  private final String client;
  private final long cost;
  private @Nullable Extras extras;
  private byte state;
  private boolean isShare;
  private boolean isHeldByLoans;
  private long at;
  private long epochOffset;
  private long used;
  // Windows and buckets share these two, which keeps the object that each decision makes small.
  private long lastExpiryOrCredit;
  private long nextExpiryOrSerial;

  /** A cost of 0 reads the usage and takes nothing. */
  public Charge(Counter counter, String client, long cost) {
    this(counter, client, cost, 0);
  }

  /**
   * A charge that a bucket may take ahead of its turn, if that comes within {@code longestWait}.
   */
  public Charge(Counter counter, String client, long cost, long longestWait) {
    if (longestWait > 0 && counter.limit().isBucket()) {
      this.extras = new Extras(longestWait, null);
    }
    this.counter = counter;
    this.client = client;
    this.cost = Math.min(cost, Limit.MAX_COUNT + 1);
  }

  /** The counter that was asked; or its share, where this node has counted in an outage. */
  public Counter counter() {
    return isShare ? counter.share() : counter;
  }

  /** Who is counted. For a shared store this is a hash, in URL-safe Base64. */
  public String client() {
    return client;
  }

  public long cost() {
    return cost;
  }

  /** How far ahead a bucket may reserve a turn for this charge; 0 for a window. */
  public long longestWait() {
    return extras == null ? 0 : extras.longestWait;
  }

  /**
   * The address of the request, where that could have made the {@link #client()} up. A store with
   * little room can keep one address from filling it. It is not hashed, so it must not be stored
   * outside this process.
   */
  public @Nullable String address() {
    return extras == null ? null : extras.address;
  }

  /** Internal: sets the {@link #address()}, if there is one, and returns this charge. */
  public Charge from(@Nullable String address) {
    if (address != null) {
      extras = new Extras(longestWait(), address);
    }
    return this;
  }

  /**
   * Reports a window's usage.
   *
   * @param used the permits in use, this charge's among them if it was taken
   * @param lastExpiry when the last of them comes back; {@code now} if none is in use
   * @param nextExpiry when enough have come back, for a charge that does not fit but could; else
   *     when the first comes back, or {@code now}
   */
  public void reportWindow(long now, boolean taken, long used, long lastExpiry, long nextExpiry) {
    report(now, taken, used, lastExpiry, nextExpiry);
  }

  /**
   * Reports a bucket's usage.
   *
   * @param used the permits in use, rounded up, this charge's among them if it was taken
   * @param credit how much of one of them has drained, where the period is a whole one
   * @param serial the permits that the bucket has ever given out, modulo {@link #SERIALS}
   */
  public void reportBucket(long now, boolean taken, long used, long credit, long serial) {
    report(now, taken, used, credit, serial);
  }

  private void report(long now, boolean taken, long used, long first, long second) {
    this.state = taken ? TAKEN : READ;
    this.at = now;
    this.used = used;
    this.lastExpiryOrCredit = first;
    this.nextExpiryOrSerial = second;
  }

  /** Gives the wall time of the report, for a store whose own clock is another. */
  public void reportEpoch(long epoch) {
    epochOffset = epoch - at;
  }

  /** Reports that the store cannot count this charge, which refuses the request with a 503. */
  public void reportUnavailable() {
    state = UNAVAILABLE;
  }

  /**
   * Reports that the client is new, and that its {@link #address()} has its share of the store's
   * room. That is a kind of being unavailable, and ends after {@code retryIn}.
   */
  public void reportTooManyKeys(long retryIn) {
    state = TOO_MANY_KEYS;
    nextExpiryOrSerial = Math.max(1, retryIn);
  }

  /** Internal: whether the permits in use may be refunded as soon as other requests end. */
  public void reportHeldByLoans(boolean isHeldByLoans) {
    this.isHeldByLoans = isHeldByLoans;
  }

  /** Whether the charge would fit if so many fewer permits were in use. */
  public boolean fitsWithout(long permits) {
    return Math.max(0, used - permits) + cost <= capacity();
  }

  /** The store's time at the report. */
  public long at() {
    return at;
  }

  /** The time of the report, since the epoch. */
  public long epoch() {
    return at + epochOffset;
  }

  public long used() {
    return used;
  }

  /** For a window: as reported. In a receipt, this is when the charge's own permits come back. */
  public long lastExpiry() {
    return lastExpiryOrCredit;
  }

  /** For a bucket: as reported. */
  public long credit() {
    return lastExpiryOrCredit;
  }

  /** For a bucket: as reported. */
  public long serial() {
    return nextExpiryOrSerial;
  }

  /** Whether the store has reported a usage. */
  public boolean isReported() {
    return state == READ || state == TAKEN;
  }

  /** Whether this is a receipt: taken, and not given back. */
  public boolean isTaken() {
    return state == TAKEN;
  }

  public boolean isUnavailable() {
    return state >= UNAVAILABLE;
  }

  public boolean hasTooManyKeys() {
    return state == TOO_MANY_KEYS;
  }

  /** Whether this charge is no reason to refuse. */
  public boolean fits() {
    if (state != READ) {
      return !isUnavailable();
    }
    long lacking = used + cost - capacity();
    return couldFit()
        && (lacking <= 0
            || (longestWait() > 0 && counter().timeToDrain(lacking, credit()) <= longestWait()));
  }

  /** How long after the report a reserved turn comes; 0 if the charge has no need to wait. */
  public long turnIn() {
    return isTaken() && longestWait() > 0 ? timeToDrain(used - capacity()) : 0;
  }

  /** How long the reported bucket takes to drain so many permits; 0 for none. */
  public long timeToDrain(long permits) {
    return permits <= 0 ? 0 : counter().timeToDrain(permits, credit());
  }

  /** Whether the cost is within what the limit allows at once. */
  public boolean couldFit() {
    return cost <= capacity() && capacity() > 0;
  }

  /** The most permits at once. */
  public long capacity() {
    return counter().capacity();
  }

  public long remaining() {
    return Math.max(0, capacity() - used);
  }

  /** How long until the charge fits: 0 if it does, or {@link #NEVER}. */
  public long retryIn() {
    if (fits()) {
      return 0;
    }
    if (isUnavailable()) {
      return hasTooManyKeys() ? nextExpiryOrSerial : RETRY_UNCOUNTED;
    }
    return counter.isOfLeases() ? RETRY_IN_FLIGHT : couldFit() ? moreIn() : NEVER;
  }

  /** How long until more permits are there: enough of them, for a charge that waits. */
  public long moreIn() {
    return isHeldByLoans && !fits() ? Math.min(RETRY_IN_FLIGHT, freedIn()) : freedIn();
  }

  private long freedIn() {
    if (!counter().limit().isBucket()) {
      return nextExpiryOrSerial - at;
    }
    long lacking =
        !fits() && couldFit()
            ? used + cost - capacity()
            : Math.min(used, Math.max(1, used + 1 - capacity()));
    return counter().timeToDrain(lacking, credit());
  }

  /** How long until the allowance is whole again. */
  public long resetIn() {
    return counter().limit().isBucket() ? counter().timeToDrain(used, credit()) : lastExpiry() - at;
  }

  /** When the allowance is whole again, since the epoch. */
  public long resetAt() {
    return epoch() + resetIn();
  }

  /** Whether the two have one counter, client and cost. */
  public boolean asksTheSameAs(Charge other) {
    return counter == other.counter
        && cost == other.cost
        && longestWait() == other.longestWait()
        && client.equals(other.client);
  }

  /** A new charge like this one, whose {@link #longestWait()} is {@code ahead}. */
  public Charge reserving(long ahead) {
    return new Charge(counter, client, cost, Math.max(1, ahead)).from(address());
  }

  /** A copy, with the report unless that is of this node's own count in an outage. */
  public Charge copy() {
    return isShare ? unreported(counter) : copyFor(counter);
  }

  /** Internal: a copy whose counter is this node's {@linkplain Counter#share() share}. */
  public Charge share() {
    return copyFor(counter.share());
  }

  private Charge copyFor(Counter other) {
    Charge copy = unreported(other);
    copy.reportAsOf(this, 0);
    return copy;
  }

  private Charge unreported(Counter other) {
    var copy = new Charge(other, client, cost);
    copy.extras = extras;
    return copy;
  }

  /** Whether the report is of this node's own count, since the shared store was down. */
  public boolean isShare() {
    return isShare;
  }

  /** Internal: takes over the report to a {@link #share()}. */
  public void reportShare(Charge share) {
    reportAsOf(share, 0);
    isShare = true;
  }

  /** Takes over another's report, as it would be {@code age} later if nothing was charged. */
  public void reportAsOf(Charge other, long age) {
    isShare = false;
    epochOffset = other.epochOffset;
    long now = other.at + age;
    if (age == 0) {
      report(now, false, other.used, other.lastExpiryOrCredit, other.nextExpiryOrSerial);
      state = other.state;
    } else if (counter.limit().isBucket()) {
      Bucket.of(other).read(this, now);
    } else {
      report(
          now,
          false,
          other.used,
          Math.max(now, other.lastExpiry()),
          Math.max(now, other.nextExpiryOrSerial));
    }
  }

  /** Forgets the report. */
  public void clear() {
    state = 0;
    isShare = false;
  }
}
