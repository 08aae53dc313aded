package dev.weir.model;

import dev.weir.model.Attempt.State;
import dev.weir.rule.Limit;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Predicate;

/**
 * What one client has used of one limit's shape, worked out the slow way from all of its attempts.
 * It gives the least and the most that can be in use. They differ only where the outside cannot
 * tell: a shadow rule's own decision, the moment of a waiter's charge, or a request that threw.
 */
final class Account {
  private static final double ROUNDING = 1e-6;

  /** An attempt as it concerns this account. */
  record Entry(Attempt attempt, RuleSpec rule, long cost) {
    boolean isReturned() {
      return attempt.borrows(rule)
          && attempt.state == State.ENDED
          && !attempt.hasFailed
          && attempt.status != 401;
    }

    boolean isOnLoan() {
      return attempt.borrows(rule) && attempt.state == State.IN_FLIGHT;
    }

    boolean hasUnknownStatus() {
      return attempt.borrows(rule) && attempt.hasFailed;
    }

    boolean isSurelyCharged() {
      return attempt.isAdmitted() && rule.isEnforced() && !isReturned() && !hasUnknownStatus();
    }

    /** A waiter passes ahead of its turn when its rule stops being enforced. */
    boolean isLifted() {
      return attempt.lifted.contains(rule.name());
    }

    boolean mayBeCharged() {
      return attempt.state != State.REFUSED && !isReturned();
    }

    /**
     * Whether a refund may have been incomplete. A bucket refunds neither the part that has already
     * drained nor a turn that others wait behind.
     */
    boolean mayHaveLeftTraceInBucket() {
      boolean isAtOnce = !attempt.hasWaited && attempt.ended == attempt.arrived;
      boolean wasAlone =
          attempt.state == State.REFUSED || attempt.input.handler() != Attempt.Handler.GOES_ASYNC;
      return mayBeCharged() || !isAtOnce || !wasAlone;
    }
  }

  private final Limit shape;
  private final List<Entry> entries = new ArrayList<>();

  // Of all limits under which the client has asked, or that came into force while it waited.
  private final LongSummaryStatistics capacities = new LongSummaryStatistics();
  private final DoubleSummaryStatistics rates = new DoubleSummaryStatistics();

  Account(Limit shape) {
    this.shape = shape;
  }

  void add(Attempt attempt, RuleSpec rule) {
    entries.add(new Entry(attempt, rule, attempt.cost(rule)));
  }

  void meet(Limit limit) {
    capacities.accept(limit.capacity());
    rates.accept(rate(limit));
  }

  private long widest(Limit another) {
    return Math.max(capacities.getMax(), another.capacity());
  }

  private double fastest(Limit another) {
    return Math.max(rates.getMax(), rate(another));
  }

  private static double rate(Limit limit) {
    return (double) limit.count() / (double) limit.periodMicros();
  }

  /** A lower bound for the usage that this limit reports. */
  long least(Limit limit, long now) {
    if (!shape.isBucket()) {
      return sum(e -> e.isSurelyCharged() && isLive(e.attempt.arrived, now, 0));
    }
    boolean seesAll = limit.capacity() == widest(limit);
    return seesAll
        ? (long) Math.ceil(level(Entry::isSurelyCharged, fastest(limit), now, true) - ROUNDING)
        : 0;
  }

  /** An upper bound for that usage, counting only the entries that pass the test. */
  long most(Limit limit, long now, Predicate<Entry> test) {
    if (!shape.isBucket()) {
      long late = widest(limit) > 60 ? shape.periodMicros() / 60 : 0;
      return sum(
          e ->
              test.test(e)
                  && e.mayBeCharged()
                  && isLive(Math.min(e.attempt.decided, now), now, late));
    }
    double slowest = Math.min(rates.getMin(), rate(limit));
    double level = level(test.and(Entry::mayHaveLeftTraceInBucket), slowest, now, false);
    // Under mixed bursts each charge can lose a partly drained permit, so assume no draining.
    boolean isMixed = Math.min(capacities.getMin(), limit.capacity()) < widest(limit);
    return isMixed
        ? sum(test.and(Entry::mayHaveLeftTraceInBucket))
        : (long) Math.ceil(level + ROUNDING * Math.signum(level));
  }

  /**
   * Whether an entry's permits must not bring a ban. In a bucket, that lasts until they have had
   * the time to drain under the rule as this or any later attempt met it.
   */
  boolean isUnconfirmed(Entry entry, long now) {
    if (!entry.isOnLoan() && !entry.hasUnknownStatus()) {
      return false;
    }
    return !shape.isBucket()
        || entries.subList(entries.indexOf(entry), entries.size()).stream()
            .allMatch(e -> now < e.attempt.arrived + e.rule.longestInBucket(shape));
  }

  long onLoan(long now) {
    return sum(e -> e.isOnLoan() && e.rule.isEnforced() && isLive(e.attempt.arrived, now, 0));
  }

  private boolean isLive(long charged, long now, long late) {
    long period = shape.periodMicros();
    return shape.algorithm() == Limit.Algorithm.FIXED
        ? charged / period == now / period
        : now < charged + period + late;
  }

  private long sum(Predicate<Entry> test) {
    return entries.stream().filter(test).mapToLong(Entry::cost).sum();
  }

  /** A bucket's level, with each entry charged as early, or as late, as it can have been. */
  private double level(Predicate<Entry> test, double rate, long now, boolean isEarly) {
    double highest = 0;
    long since = 0;
    for (int i = entries.size() - 1; i >= 0; i--) {
      Entry entry = entries.get(i);
      since += test.test(entry) ? entry.cost : 0;
      long charged = isEarly ? entry.attempt.arrived : Math.min(entry.attempt.decided, now);
      highest = Math.max(highest, (double) since - rate * (double) (now - charged));
    }
    return highest;
  }

  /** Promise 1, for an attempt that has just been admitted. Returns what is wrong, or null. */
  String excess(Attempt admitted, Limit own, long now) {
    if (shape.isBucket()) {
      double level = level(e -> e.isSurelyCharged() && !e.isLifted(), fastest(own), now, true);
      return level <= (double) widest(own) + ROUNDING ? null : "the level is " + level;
    }
    long used = sum(e -> e.isSurelyCharged() && isLive(e.attempt.arrived, now, 0));
    // Others may have passed a waiter under a wider limit.
    return used <= (admitted.hasWaited ? widest(own) : own.capacity()) ? null : used + " are used";
  }
}
