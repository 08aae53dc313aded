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

  private static final String LEASES = ":in-flight";

  private static final String FINISHING = "finishing";

  private record Window(long seenAt, long end) {}

  private final String rule;
  private final Limit limit;
  private final ZoneId zone;
  private final String id;
  private final long grain;
  private final OnStoreFailure onFailure;
  private final @Nullable Counter share;
  private final boolean isHidden;
  private volatile Window window = new Window(0, 0);

  /** {@code zone} is where a fixed window begins. Weir makes these; a store's tests may too. */
  public Counter(String rule, Limit limit, ZoneId zone) {
    this(rule, limit, zone, OnStoreFailure.local());
  }

  /** Internal: with what decides in an outage. */
  public Counter(String rule, Limit limit, ZoneId zone, OnStoreFailure onFailure) {
    this(rule + ":" + limit.shape(), rule, limit, zone, onFailure, false);
  }

  /** Internal: counts requests in flight. */
  public static Counter ofLeases(String rule, Limit limit, OnStoreFailure onFailure) {
    return new Counter(rule + LEASES, rule, limit, ZoneOffset.UTC, onFailure, true);
  }

  /** Internal: counts requests that are about to end. */
  public static Counter ofFinishing(String rule, Limit limit) {
    return hidden(rule, FINISHING, limit);
  }

  /** Internal: whether this is such a counter. */
  public boolean isOfFinishing() {
    return id.endsWith(":" + FINISHING);
  }

  /** Internal: counts the bytes of responses. */
  public static Counter ofBytes(String rule, Limit limit) {
    return hidden(rule, "bandwidth", limit);
  }

  /** Internal: counts something of a rule's that no header describes, and that an outage keeps. */
  public static Counter hidden(String rule, String name, Limit limit) {
    return new Counter(
        rule + ":" + name, rule, limit, ZoneOffset.UTC, OnStoreFailure.local(), true);
  }

  /** Internal: the same limit on a usage of its own. */
  public Counter apartAs(String name) {
    return new Counter(
        rule + ":" + name + "-" + limit.shape(), rule, limit, zone, onFailure, isHidden);
  }

  /** Internal: a hidden count that goes with this one, in its time zone. */
  public Counter beside(String name, Limit own) {
    return new Counter(
        rule + ":" + name + "-" + limit.shape(), rule, own, zone, OnStoreFailure.local(), true);
  }

  /** Internal: the same usage, counted without refusing. */
  public Counter withoutLimit() {
    return new Counter(id, rule, limit.widest(), zone, onFailure, true);
  }

  /** Internal: whether this is not one of the limits that headers describe. */
  public boolean isHidden() {
    return isHidden;
  }

  /** Internal: whether permits come back when requests end, at a time that nobody knows. */
  public boolean isOfLeases() {
    return id.endsWith(LEASES);
  }

  private Counter(
      String id,
      String rule,
      Limit limit,
      ZoneId zone,
      OnStoreFailure onFailure,
      boolean isHidden) {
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
    this.grain = limit.count() <= STEPS ? 1 : limit.periodMicros() / STEPS;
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

  /** Internal: what decides when a shared store does not. */
  public OnStoreFailure onFailure() {
    return onFailure;
  }

  /** Internal: the part of this counter that a node allows by itself in an outage. */
  public Counter share() {
    return share == null ? this : share;
  }

  /** Whether usage ends by the wall clock, and not some time after it began. */
  public boolean isFixed() {
    return limit.algorithm() == Limit.Algorithm.FIXED;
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
    long exact = now + limit.periodMicros();
    return grain == 1 ? exact : exact + Math.floorMod(-exact, grain);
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
      return expiry > now + limit.periodMicros() + limit.periodMicros() / STEPS;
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

  /** How long a bucket is kept after its last change, in microseconds: past all its receipts. */
  public long bucketLife() {
    return Math.max(limit.periodMicros(), timeToDrain(limit.capacity(), 0));
  }

  /** How long a bucket takes to drain these permits, less the {@code credit} that it has. */
  long timeToDrain(long permits, long credit) {
    return LongMath.mulAddDiv(
        permits, limit.periodMicros(), limit.count() - 1 - credit, limit.count());
  }
}
