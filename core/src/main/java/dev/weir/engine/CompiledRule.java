package dev.weir.engine;

import dev.weir.ban.Bans;
import dev.weir.breaker.Breaker;
import dev.weir.cache.Cache;
import dev.weir.fallback.internal.Fallback;
import dev.weir.fallback.internal.WaitingRoom;
import dev.weir.http.Refusal.Cause;
import dev.weir.rate.Rate;
import dev.weir.rate.Rates;
import dev.weir.rule.Mode;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.Rule;
import dev.weir.rule.internal.BuiltInStep;
import dev.weir.rule.internal.Overload;
import dev.weir.rule.internal.Settings;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.wait.Places;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rule at work, until the next reload or override. */
public final class CompiledRule {
  /** Nobody knows when a degraded rule is switched back, so this is a guess. */
  private static final long DEGRADED_MICROS = 30_000_000;

  final LiveRule live;
  final RuleStats stats;
  final RuleComponents components;
  final KeyResolver keys;
  final Fallback fallback;
  final @Nullable WaitingRoom room;
  final Cache.@Nullable Route cache;
  final boolean hasOnlyLimits;
  final long longestWait;

  private final Rule rule;
  private final Services services;
  private final Rates rates;
  private final boolean permitsByLimits;
  private final @Nullable Breaker onlyBreaker;
  private final int queueLength;
  private final Map<Counter, LoanCounters> loanCounters = new ConcurrentHashMap<>();

  CompiledRule(Rule rule, Settings settings, Services services, LiveRule live) {
    this.rule = rule;
    this.services = services;
    this.live = live;
    this.stats = live.stats();
    OnStoreFailure onFailure =
        Objects.requireNonNullElse(rule.onStoreFailure(), settings.onStoreFailure());
    CompiledRule before = live.before();
    rates = new Rates(rule, settings.zone(), onFailure, services.store);
    components =
        new RuleComponents(rule, onFailure, services, before == null ? null : before.components);
    keys = new KeyResolver(rule, settings.proxies(), services);
    fallback = new Fallback(rule);
    room = room(rule.waitingRoom(), rates.of(null), services);
    cache = rule.cache() == null ? null : services.cache.route(rule);

    Overload overload = rule.overload();
    boolean isEnforced = rule.mode() == Mode.ENFORCE;
    hasOnlyLimits = isEnforced && !overload.isUsed();
    boolean isPlain = isEnforced && components.shedder == null;
    permitsByLimits =
        isPlain && components.breaker == null && components.bans == null && rule.count() == null;
    onlyBreaker =
        isPlain && components.bulkhead == null && counters().findAny().isEmpty()
            ? components.breaker
            : null;
    longestWait = isEnforced ? TimeUnit.MICROSECONDS.convert(overload.longestWait()) : 0;
    queueLength =
        overload.queue() > 0
            ? overload.queue()
            : overload.waits() ? settings.queueShare() : settings.maxWaiting();
  }

  private static @Nullable WaitingRoom room(
      @Nullable BuiltInStep step, Rate rate, Services services) {
    return step == null
        ? null
        : new WaitingRoom(
            rate.counters().stream().filter(c -> c.limit().isBucket()).findAny().orElseThrow(),
            step.longestWait(),
            services.disguise);
  }

  public Rule rule() {
    return rule;
  }

  public Services services() {
    return services;
  }

  public Rates rates() {
    return rates;
  }

  public @Nullable Bans bans() {
    return components.bans;
  }

  public @Nullable Breaker breaker() {
    return components.breaker;
  }

  Stream<Counter> counters() {
    return Stream.of(
            rates.counters().stream(),
            components.counters(),
            Stream.ofNullable(room).flatMap(WaitingRoom::counters))
        .flatMap(Function.identity());
  }

  LoanCounters loanCounters(Counter permits) {
    boolean bans = components.bans != null && components.bans.areAutomatic();
    return loanCounters.computeIfAbsent(permits, counter -> LoanCounters.of(this, counter, bans));
  }

  /** Which of a limit's permits are not known to count, where the rule keeps track of that. */
  public @Nullable Counter unconfirmed(Counter permits) {
    return rule.count() == null ? null : loanCounters(permits).unconfirmed();
  }

  /** What the store counts a Java caller's key under. */
  public String client(String key) {
    return keys.client(key);
  }

  /** The same for one value of each source. */
  public String client(List<String> values) {
    return keys.client(values);
  }

  /** What an operator may see of a Java caller. */
  public String label(String client) {
    return keys.label(client);
  }

  /** Whether charging the limits is all there is to a permit. */
  public boolean permitsByLimits() {
    return permitsByLimits && !live.lines.hasAny();
  }

  /** Counts a permit that was decided by this one charge. */
  public void count(Charge charge) {
    if (charge.isTaken()) {
      stats.allowed.increment();
    } else if (charge.cost() > 0) {
      countUntaken(charge);
    }
  }

  private void countUntaken(Charge charge) {
    if (charge.fits()) {
      stats.allowed.increment(); // uncounted, in an outage
    } else {
      Cause cause = charge.isUnavailable() ? Cause.STORE : Cause.LIMIT;
      stats.refused(cause, null, charge.client(), charge, () -> label(charge.client()));
    }
  }

  /** The rule's breaker, if a ticket from it is all there is to a call. */
  public @Nullable Breaker onlyBreaker() {
    return onlyBreaker;
  }

  /**
   * What the rule asks of a Java caller, who waits as long as it says unless {@code wait} is given.
   */
  public AppliedRule demand(String key, @Nullable String plan, long cost, @Nullable Duration wait) {
    return new AppliedRule(
        this,
        rates.of(plan),
        client(key),
        cost,
        wait != null && rule.mode() == Mode.ENFORCE
            ? TimeUnit.MICROSECONDS.convert(wait)
            : longestWait);
  }

  /**
   * Takes all that the rule asks, to be held until {@link AppliedRule#end}. Says whether to go on.
   */
  public boolean admit(AppliedRule demand) {
    if (rule.mode() == Mode.OFF) {
      return true;
    }
    Store store = services.store.forOneRequest();
    AppliedRules one = AppliedRules.NONE.plus(demand);
    var admission =
        new Admission(services.waiting, store, one, one, new Deadline(services.waiting));
    return letsBy(demand, one.punish(admission.admit(), store));
  }

  boolean letsBy(AppliedRule demand, @Nullable AppliedRule unmet) {
    if (demand.cost > 0) { // Else it only reads.
      demand.count(unmet == null, null);
    }
    return unmet == null || rule.mode() == Mode.SHADOW;
  }

  /** Whether the rule's mode, the load or its breaker would refuse now. */
  public boolean isDegraded() {
    return (rule.mode() == Mode.ENFORCE || rule.mode() == Mode.DEGRADE)
        && switchesOff(new AppliedRule(this));
  }

  /** The same, and if so tells the demand why. */
  boolean switchesOff(AppliedRule demand) {
    long shedFor = components.shedder == null ? 0 : components.shedder.refusesFor();
    long openFor = components.breaker == null ? 0 : components.breaker.refusesFor();
    if (rule.mode() == Mode.DEGRADE) {
      demand.refuse(Cause.DEGRADED, DEGRADED_MICROS);
    } else if (shedFor > 0 || openFor > 0) {
      demand.refuse(openFor >= shedFor ? Cause.BREAKER : Cause.LOAD, Math.max(openFor, shedFor));
    } else {
      return false;
    }
    return true;
  }

  /** As {@link Places#enter}. */
  Places.@Nullable Place enterQueue(@Nullable String client) {
    return components.places.enter(client, queueLength);
  }

  /** The rule's slots; 0 if it has no bulkhead. */
  public int slots() {
    return components.bulkhead == null ? 0 : components.bulkhead.size();
  }

  /** The requests and calls that hold one of them. */
  public int inFlight() {
    return components.bulkhead == null ? 0 : components.bulkhead.inFlight();
  }

  /** Those that wait in its queue. */
  public int waiting() {
    return components.places.size();
  }
}
