package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.fallback.Fallback;
import dev.weir.http.Refusal.Cause;
import dev.weir.observe.Notice;
import dev.weir.rate.Rate;
import dev.weir.rule.Caller;
import dev.weir.rule.Condition;
import dev.weir.rule.Mode;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.Overload;
import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import dev.weir.store.Counter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rule at work. */
public final class Guard {
  /** Nobody knows when a degraded rule is switched back, so this is a guess. */
  private static final long DEGRADED_MICROS = 30_000_000;

  final Protections protections;
  final boolean hasOnlyLimits;

  private final Rule rule;
  private final Services services;
  private final Rate rate;
  private final Fallback fallback;
  private final Billing billing;
  private final long longestWait;
  private final int queueLength;
  private final Notice shadowed = new Notice();

  /** Slots in flight and the breaker's state carry over from the guard {@code before}. */
  Guard(Rule rule, Settings settings, Services services, @Nullable Guard before) {
    this.rule = rule;
    this.services = services;
    OnStoreFailure onFailure =
        Objects.requireNonNullElse(rule.onStoreFailure(), settings.onStoreFailure());
    this.rate = new Rate(rule, settings.zone(), onFailure);
    this.fallback = new Fallback(rule);
    this.billing = new Billing(rule, services.disguise);
    Overload overload = rule.overload();
    this.protections =
        before != null && before.protections.overload.isSameAs(overload)
            ? before.protections
            : new Protections(rule.name(), overload, onFailure, services);
    this.hasOnlyLimits = rule.mode() == Mode.ENFORCE && !overload.isUsed();
    this.longestWait =
        rule.mode() == Mode.ENFORCE ? TimeUnit.MICROSECONDS.convert(overload.longestWait()) : 0;
    this.queueLength =
        overload.queue() > 0
            ? overload.queue()
            : overload.waits() ? settings.queueShare() : settings.maxWaiting();
  }

  public Rule rule() {
    return rule;
  }

  public Services services() {
    return services;
  }

  Rate rate() {
    return rate;
  }

  Fallback fallback() {
    return fallback;
  }

  Stream<Counter> counters() {
    return Stream.concat(rate.counters().stream(), protections.counters());
  }

  /** What the store counts a Java caller's key under. */
  public String client(String key) {
    return billing.client(key);
  }

  /** The rule's counter, if charging that one is all there is to a permit. */
  public @Nullable Counter onlyCounter() {
    boolean isPlain =
        rule.mode() == Mode.ENFORCE && protections.shedder == null && protections.breaker == null;
    return isPlain && rate.counters().size() == 1 ? rate.counters().get(0) : null;
  }

  /** The rule's breaker, if a ticket from it is all there is to a call. */
  public @Nullable Breaker onlyBreaker() {
    boolean isPlain =
        rule.mode() == Mode.ENFORCE && protections.shedder == null && protections.bulkhead == null;
    return isPlain && counters().findAny().isEmpty() ? protections.breaker : null;
  }

  /** What the rule asks of a request that {@code matched} holds for. */
  Demand demand(Caller caller, Condition matched) {
    var demand =
        new Demand(this, billing.client(caller, matched), billing.cost(caller), longestWait);
    demand.hasBody = protections.bandwidth == null || !caller.request().method().equals("HEAD");
    return demand;
  }

  /**
   * What the rule asks of a Java caller, who waits as long as it says unless {@code wait} is given.
   */
  public Demand demand(String key, long cost, @Nullable Duration wait) {
    return new Demand(
        this,
        client(key),
        cost,
        wait != null && rule.mode() == Mode.ENFORCE
            ? TimeUnit.MICROSECONDS.convert(wait)
            : longestWait);
  }

  /** Takes a Java caller's permits, and says whether it may go on. */
  public boolean permit(Demand demand) {
    if (rule.mode() == Mode.OFF) {
      return true;
    }
    Admission admission = alone(demand);
    Demand unmet = admission.permit();
    while (unmet != null && admission.sitOut(unmet)) {
      unmet = admission.permit();
    }
    return letsBy(unmet);
  }

  /** Takes all that the rule asks, to be held until {@link Demand#end}. Says whether to go on. */
  public boolean admit(Demand demand) {
    return rule.mode() == Mode.OFF || letsBy(alone(demand).admit());
  }

  private Admission alone(Demand demand) {
    List<Demand> one = List.of(demand);
    return new Admission(services, one, one, new Deadline(services.waiting));
  }

  private boolean letsBy(@Nullable Demand unmet) {
    if (unmet != null && rule.mode() == Mode.SHADOW) {
      shadowed.sampled(
          count ->
              rule.title() + " is in shadow mode, and would have refused " + count + " so far.");
    }
    return unmet == null || rule.mode() == Mode.SHADOW;
  }

  /** Whether the rule's mode, the load or its breaker would refuse now. */
  public boolean isDegraded() {
    return (rule.mode() == Mode.ENFORCE || rule.mode() == Mode.DEGRADE)
        && switchesOff(new Demand(this));
  }

  /** The same, and if so tells the demand why. */
  boolean switchesOff(Demand demand) {
    long shedFor = protections.shedder == null ? 0 : protections.shedder.refusesFor();
    long openFor = protections.breaker == null ? 0 : protections.breaker.refusesFor();
    if (rule.mode() == Mode.DEGRADE) {
      demand.refuse(Cause.DEGRADED, DEGRADED_MICROS);
    } else if (shedFor > 0 || openFor > 0) {
      demand.refuse(openFor >= shedFor ? Cause.BREAKER : Cause.LOAD, Math.max(openFor, shedFor));
    } else {
      return false;
    }
    return true;
  }

  boolean enterQueue() {
    return protections.queue.enter(queueLength);
  }

  void leaveQueue() {
    protections.queue.leave();
  }

  /** The requests and calls that hold one of the rule's slots. */
  public int inFlight() {
    return protections.bulkhead == null ? 0 : protections.bulkhead.inFlight();
  }

  /** Those that wait in its queue. */
  public int waiting() {
    return protections.queue.size();
  }
}
