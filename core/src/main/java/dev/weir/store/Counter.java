package dev.weir.store;

import dev.weir.rule.Limit;
import dev.weir.rule.OnStoreFailure;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** One limit of one rule. A store keeps one usage for each {@link #id()} and client. */
public final class Counter {
  /** A sliding window is exact up to this many permits, and has this many steps above. */
  private static final int STEPS = 60;

  private static final long SECOND = 1_000_000;

  private static final String LEASES = ":in-flight";

  private record Window(long seenAt, long end) {}

  private final String rule;
  private final Limit limit;
  private final ZoneId zone;
  private final String id;
  private final long life;
  private final long grain;
  private final OnStoreFailure onFailure;
  private final @Nullable Counter share;
  private final boolean isHidden;

  // Copied from the limit, since each decision reads them.
  private final long capacity;
  private final long periodMicros;
  private final boolean isFixed;

  // The last results of expiry(), which most calls can use again.
  private volatile Window window = new Window(0, 0);
  private volatile long roundedExpiry;

  /** {@code zone} is where a fixed window begins. Weir makes these; a store's tests may too. */
  public Counter(String rule, Limit limit, ZoneId zone) {
    this(rule, limit, zone, OnStoreFailure.local());
  }

  /** The same, with what decides while a shared store is down. */
  public Counter(String rule, Limit limit, ZoneId zone, OnStoreFailure onFailure) {
    this(rule + ":" + limit.shape(), rule, limit, zone, onFailure, false);
  }

  /** A counter with an {@link #id()} of its own. */
  public Counter(
      String id,
      String rule,
      Limit limit,
      ZoneId zone,
      OnStoreFailure onFailure,
      boolean isHidden) {
    this(id, rule, limit, zone, onFailure, isHidden, 0);
  }

  /** A {@code life} of 0 is the limit's period. */
  private Counter(
      String id,
      String rule,
      Limit limit,
      ZoneId zone,
      OnStoreFailure onFailure,
      boolean isHidden,
      long life) {
    this.isHidden = isHidden;
    this.onFailure = onFailure;
    this.share =
        onFailure.percent() == 100
            ? null
            : new Counter(
                id, rule, limit.share(onFailure.percent()), zone, OnStoreFailure.local(), isHidden);
    this.rule = rule;
    this.limit = limit;
    this.zone = zone;
    this.id = id;
    this.capacity = limit.capacity();
    this.periodMicros = limit.periodMicros();
    this.isFixed = limit.algorithm() == Limit.Algorithm.FIXED;
    this.life = life > 0 ? Math.min(life, periodMicros) : periodMicros;
    this.grain = life > 0 ? SECOND : limit.count() <= STEPS ? 1 : periodMicros / STEPS;
  }

  /**
   * Internal: the same sliding window, whose period is at least a minute, for permits that come
   * back sooner than that. None comes back before one that was taken earlier.
   */
  public Counter lasting(long micros) {
    return new Counter(id, rule, limit, zone, onFailure, isHidden, micros);
  }

  /** A counter of requests in flight, each of which holds a permit as a lease. */
  public static Counter ofLeases(String rule, Limit limit, OnStoreFailure onFailure) {
    return new Counter(rule + LEASES, rule, limit, ZoneOffset.UTC, onFailure, true);
  }

  /** Whether this counts something else than a rule's limit, such as bans. No header shows it. */
  public boolean isHidden() {
    return isHidden;
  }

  /** Whether permits come back when requests end, at a time that nobody knows. */
  public boolean isOfLeases() {
    return id.endsWith(LEASES);
  }

  /** The rule, the period and the algorithm. Not the count, so that usage outlasts its change. */
  public String id() {
    return id;
  }

  public String rule() {
    return rule;
  }

  public Limit limit() {
    return limit;
  }

  /** Where a fixed window begins. */
  public ZoneId zone() {
    return zone;
  }

  long capacity() {
    return capacity;
  }

  /** What decides when a shared store does not. */
  public OnStoreFailure onFailure() {
    return onFailure;
  }

  /** The part of this counter that a node allows by itself in an outage. */
  public Counter share() {
    return share == null ? this : share;
  }

  /** Whether usage ends by the wall clock, and not some time after it began. */
  public boolean isFixed() {
    return isFixed;
  }

  /** How long a sliding window keeps a new permit, in microseconds: most often its period. */
  public long life() {
    return life;
  }

  /** What a sliding window rounds expiries up to, in microseconds, so that they merge. */
  public long grain() {
    return grain;
  }

  /** When a window's permit that is taken at {@code now} comes back. */
  public long expiry(long now) {
    if (isFixed()) {
      return windowEnd(now);
    }
    long exact = now + life;
    if (grain == 1) {
      return exact;
    }
    long rounded = roundedExpiry;
    if (rounded < exact || rounded - exact >= grain) {
      rounded = exact + Math.floorMod(-exact, grain);
      roundedExpiry = rounded;
    }
    return rounded;
  }

  /**
   * Whether this is a fixed window of more than an hour. If the clock is set back into the window
   * before, such a one keeps its end: starting it again would give its permits twice.
   */
  public boolean isLongWindow() {
    return isFixed() && (limit.months() > 0 || limit.periodMicros() > CalendarWindows.HOUR);
  }

  /** Whether an expiry is too late to have been set by the clock as it now stands. */
  boolean isAhead(long expiry, long now) {
    if (!isFixed()) { // whatever the count was, and so the grain
      return expiry > now + periodMicros + periodMicros / STEPS;
    }
    long latest = expiry(now);
    return expiry > latest
        && (!isLongWindow() || expiry > CalendarWindows.windowEnd(limit, zone, latest));
  }

  private long windowEnd(long now) {
    Window known = window;
    if (now < known.seenAt || now >= known.end) {
      known = new Window(now, CalendarWindows.windowEnd(limit, zone, now));
      window = known;
    }
    return known.end;
  }

  /**
   * How long a bucket is kept after its last change, in microseconds. Every receipt has drained by
   * then.
   */
  public long bucketLife() {
    return Math.max(limit.periodMicros(), timeToDrain(limit.capacity(), 0));
  }

  /** How long a bucket takes to drain these permits, less the {@code credit} that it has. */
  long timeToDrain(long permits, long credit) {
    return LongMath.mulAddDiv(
        permits, limit.periodMicros(), limit.count() - 1 - credit, limit.count());
  }
}
