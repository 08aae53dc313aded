package dev.weir.engine;

import dev.weir.ban.Bans;
import dev.weir.breaker.Breaker;
import dev.weir.concurrency.Bulkhead;
import dev.weir.concurrency.FinishingRequests;
import dev.weir.concurrency.Leases;
import dev.weir.load.LoadShedder;
import dev.weir.rate.BandwidthLimiter;
import dev.weir.rule.BreakerSettings;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.internal.Overload;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.store.Counter;
import dev.weir.wait.WaitQueue;
import dev.weir.wait.Waiters;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A rule's parts beside its limits, each null where the rule does without it. Those with state on
 * this node are taken over from the rule as it was {@code before}.
 */
final class RuleComponents {
  final WaitQueue places;
  final @Nullable LoadShedder shedder;
  final @Nullable Bans bans;
  final @Nullable Leases leases;
  final @Nullable Bulkhead bulkhead;
  final @Nullable FinishingRequests finishing;
  final @Nullable Breaker breaker;
  final @Nullable BandwidthLimiter bandwidth;

  RuleComponents(
      RuleDefinition rule,
      OnStoreFailure onFailure,
      Services services,
      @Nullable RuleComponents before) {
    String name = rule.name();
    Overload overload = rule.overload();
    Waiters waiters = services.waiters;
    places = before != null ? before.places : new WaitQueue(waiters);
    shedder = overload.shedAbove() == 0 ? null : services.load().above(overload.shedAbove());
    bans =
        rule.ban() == null
            ? null
            : new Bans(
                name,
                rule.ban(),
                longestPeriod(rule),
                services.time,
                before == null ? null : before.bans);
    int perClient = overload.concurrencyPerClient();
    leases =
        perClient == 0
            ? null
            : new Leases(name, perClient, onFailure, services.store, services.renewer);
    bulkhead = bulkhead(overload.concurrency(), waiters, before == null ? null : before.bulkhead);
    finishing =
        leases == null && bulkhead == null && rule.count() == null
            ? null
            : new FinishingRequests(name, perClient, waiters);
    breaker = breaker(rule, services, before == null ? null : before.breaker);
    bandwidth =
        overload.bandwidth() == 0
            ? null
            : new BandwidthLimiter(name, overload.bandwidth(), services.store, waiters);
  }

  private static Duration longestPeriod(RuleDefinition rule) {
    long micros =
        Stream.concat(rule.allLimits(), rule.messages().stream())
            .mapToLong(limit -> limit.months() > 0 ? Long.MAX_VALUE : limit.periodMicros())
            .max()
            .orElse(0);
    return Duration.of(micros, ChronoUnit.MICROS);
  }

  private static @Nullable Bulkhead bulkhead(
      int slots, Waiters waiters, @Nullable Bulkhead before) {
    if (before != null) {
      before.resize(slots == 0 ? Integer.MAX_VALUE : slots); // which lets its waiters in
    }
    if (slots == 0) {
      return null;
    }
    return before != null ? before : new Bulkhead(slots, waiters);
  }

  private static @Nullable Breaker breaker(
      RuleDefinition rule, Services services, @Nullable Breaker before) {
    BreakerSettings settings = rule.overload().breaker();
    if (settings == null) {
      return null;
    }
    Breaker breaker =
        before != null
            ? before
            : new Breaker(
                rule.name(),
                settings,
                services.time,
                services.events,
                sender -> KeyResolver.label(sender, services));
    breaker.use(settings, rule.overload().isForcedOpen());
    return breaker;
  }

  /** Whether a request holds any of these until its end. */
  boolean areHeld() {
    return leases != null || bulkhead != null || breaker != null;
  }

  Stream<Counter> counters() {
    return Stream.of(
            Stream.ofNullable(leases).map(Leases::counter),
            Stream.ofNullable(finishing).map(FinishingRequests::marks),
            Stream.ofNullable(bandwidth).map(BandwidthLimiter::counter),
            Stream.ofNullable(bans).flatMap(Bans::counters))
        .flatMap(Function.identity());
  }
}
