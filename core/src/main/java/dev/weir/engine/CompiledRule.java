package dev.weir.engine;

import dev.weir.ban.Bans;
import dev.weir.breaker.Breaker;
import dev.weir.cache.RuleCache;
import dev.weir.fallback.internal.FallbackChain;
import dev.weir.fallback.internal.WaitingRoom;
import dev.weir.rate.CompiledLimits;
import dev.weir.rate.CompiledPlans;
import dev.weir.rule.Mode;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.internal.BuiltInStep;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.Overload;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import dev.weir.store.Counter;
import dev.weir.wait.Place;
import dev.weir.wait.WaitQueue;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A rule made ready for requests: its counters, bulkhead, breaker and fallback. A reload or an
 * override compiles a new one, which takes over the old one's slots, queue and breaker. Usage is in
 * the store, and so carries over by itself.
 */
public final class CompiledRule {
  final LiveRule live;
  final RuleStats stats;
  final RuleComponents components;
  final KeyResolver keys;
  final FallbackChain fallback;
  final @Nullable WaitingRoom room;
  final @Nullable RuleCache cache;
  final Mode mode;
  final List<CompiledCondition> match;
  final long longestWait;

  /**
   * Whether the rule needs no other stage than the charge, and no other counter than its limits.
   */
  final boolean needsOnlyLimits;

  final boolean needsOnlyBreaker;

  private final RuleDefinition rule;
  private final Services services;
  private final CompiledPlans plans;
  private final int queueLength;
  private final Map<Counter, LoanCounters> loanCounters = new ConcurrentHashMap<>();

  CompiledRule(RuleDefinition rule, Settings settings, Services services, LiveRule live) {
    this.rule = rule;
    this.mode = rule.mode();
    this.match = Objects.requireNonNullElse(rule.match(), List.of());
    this.services = services;
    this.live = live;
    this.stats = live.stats();
    OnStoreFailure onFailure =
        Objects.requireNonNullElse(rule.onStoreFailure(), settings.onStoreFailure());
    CompiledRule before = live.before();
    plans = new CompiledPlans(rule, settings.zone(), onFailure, services.store);
    components =
        new RuleComponents(rule, onFailure, services, before == null ? null : before.components);
    keys = new KeyResolver(rule, settings.proxies(), services);
    fallback = new FallbackChain(rule);
    room = room(rule, plans.of(null), services);
    cache = rule.cache() == null ? null : services.cache.forRule(rule);

    Overload overload = rule.overload();
    longestWait = mode == Mode.ENFORCE ? TimeUnit.MICROSECONDS.convert(overload.longestWait()) : 0;
    queueLength =
        overload.queue() > 0
            ? overload.queue()
            : overload.waits() ? settings.queueShare() : settings.maxWaiting();

    List<Stage> stages = Stream.of(Stage.ALL).filter(stage -> stage.isNeededBy(this)).toList();
    needsOnlyLimits =
        stages.equals(List.of(Stage.CHARGE)) && counters().allMatch(plans.counters()::contains);
    needsOnlyBreaker = stages.equals(List.of(Stage.BREAKER));
  }

  private static @Nullable WaitingRoom room(
      RuleDefinition rule, CompiledLimits limits, Services services) {
    BuiltInStep step = rule.waitingRoom();
    return step == null
        ? null
        : new WaitingRoom(
            limits.counters().stream().filter(c -> c.limit().isBucket()).findAny().orElseThrow(),
            step.longestWait(),
            rule.overload().longestWait(),
            services.storeKey);
  }

  public RuleDefinition rule() {
    return rule;
  }

  public Services services() {
    return services;
  }

  public CompiledPlans plans() {
    return plans;
  }

  public @Nullable Bans bans() {
    return components.bans;
  }

  public @Nullable Breaker breaker() {
    return components.breaker;
  }

  Stream<Counter> counters() {
    return Stream.of(
            plans.counters().stream(),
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

  /** Applies the rule to a Java caller, who waits as long as it says unless given a timeout. */
  AppliedRule apply(String key, @Nullable String plan, long cost, @Nullable Duration timeout) {
    long wait =
        timeout != null && mode == Mode.ENFORCE
            ? TimeUnit.MICROSECONDS.convert(timeout)
            : longestWait;
    return new AppliedRule(this, plans.of(plan), client(key), cost, wait);
  }

  /** Whether the rule's mode, the load or its breaker would refuse now. */
  public boolean isDegraded() {
    return (mode == Mode.ENFORCE || mode == Mode.DEGRADE)
        && (Stage.refuseIfUnavailable(AppliedRule.skipped(this), 0)
            || (components.breaker != null && components.breaker.refusesAll()));
  }

  /** As {@link WaitQueue#enter}. */
  @Nullable Place enterQueue(String sender, @Nullable String key) {
    return components.places.enter(sender, key, queueLength);
  }

  /** As {@link WaitQueue#mayTakeTurn}. */
  boolean mayTakeTurn(String sender, long turnsLeft) {
    return components.places.mayTakeTurn(sender, turnsLeft, queueLength);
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
