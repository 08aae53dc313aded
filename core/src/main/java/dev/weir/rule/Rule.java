package dev.weir.rule;

import static dev.weir.rule.internal.Preconditions.forbid;

import dev.weir.http.DegradationResponder;
import dev.weir.rule.internal.BanSettings;
import dev.weir.rule.internal.CacheIgnore;
import dev.weir.rule.internal.CacheSettings;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.CompiledSource;
import dev.weir.rule.internal.Overload;
import dev.weir.rule.internal.Plans;
import dev.weir.rule.internal.RuleDefinition;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which requests are limited, who is counted, how many may pass and what the rest get. */
public sealed interface Rule permits RuleDefinition {
  /** The name that settings, logs and metrics know the rule by. */
  String name();

  /** Has one method for each rule key. A second call of a method replaces the first. */
  final class Builder implements Cloneable {
    // RuleCheck reads the fields that are not private, to tell a given key from its default.
    private final String name;
    private @Nullable List<CompiledCondition> match;
    private List<CompiledCondition> except = List.of();
    List<CompiledSource> by = List.of();
    @Nullable List<Limit> limits;
    private @Nullable CompiledSource planSource;
    private boolean isPlanByRole;
    private Map<String, List<Limit>> plans = Map.of();
    private @Nullable IntPredicate count;
    private @Nullable List<Duration> ban;
    int banAfter;
    private List<Limit> messages = List.of();
    @Nullable Duration maxStale;
    CacheIgnore cacheIgnore = CacheIgnore.NOTHING;
    long cost;
    private @Nullable String costAttribute;
    private List<DegradationResponder> fallback = List.of();
    private Mode mode = Mode.ENFORCE;
    private @Nullable OnStoreFailure onStoreFailure;
    private int concurrency;
    private int concurrencyPerClient;
    private Duration longestWait = Duration.ZERO;
    private int queue;
    private long bandwidth;
    private @Nullable BreakerSettings breaker;
    private @Nullable Boolean isForcedOpen;
    private int shedAbove;

    /** Applications get their builder from {@code Weir.builder().rule(name, ...)}. */
    public Builder(String name) {
      forbid(
          name.isBlank() || name.length() > 200 || name.chars().anyMatch(Character::isISOControl),
          "a rule's name is 1 to 200 printable characters");
      this.name = name;
    }

    /** The requests that the rule applies to. With no condition, it is for Java calls only. */
    public Builder match(Condition... any) {
      match = CompiledCondition.listOf(any);
      return this;
    }

    /** The requests that the rule leaves alone although they match. */
    public Builder except(Condition... any) {
      except = CompiledCondition.listOf(any);
      return this;
    }

    /** Who is counted: each combination of these values apart. The address, unless given. */
    public Builder by(Source... sources) {
      by = Stream.of(sources).map(CompiledSource.class::cast).toList();
      forbid(
          by.size() > 1 && by.contains(Source.global()),
          "global counts everyone together, so it stands alone");
      return this;
    }

    /** The limits, which a request must all pass. */
    public Builder limit(Limit... all) {
      limits = distinct(all);
      return this;
    }

    private static List<Limit> distinct(Limit... limits) {
      forbid(
          Stream.of(limits).map(Limit::shape).distinct().count() < limits.length,
          "two limits have one algorithm and period; keep one");
      return List.of(limits);
    }

    /** What names a request's plan. */
    public Builder plan(Source source) {
      forbid(source == Source.global(), "global is the same for everyone, so it names no plan");
      planSource = (CompiledSource) source;
      isPlanByRole = false;
      return this;
    }

    /** Takes for a request's plan the first that the caller holds as a role. */
    public Builder planByRole() {
      planSource = null;
      isPlanByRole = true;
      return this;
    }

    /** Adds a plan, with its limits in the place of the rule's. With none, it is unlimited. */
    public Builder plans(String plan, Limit... all) {
      var more = new LinkedHashMap<>(plans);
      more.put(plan, distinct(all));
      plans = Collections.unmodifiableMap(more);
      return this;
    }

    /** The statuses that stay charged. Any other answer gives its permits back. */
    public Builder count(IntPredicate statuses) {
      count = statuses;
      return this;
    }

    /** The length of a client's first ban, its second and so on. With none, only Java code bans. */
    public Builder ban(Duration... lengths) {
      ban = Stream.of(lengths).map(BanSettings::checked).toList();
      return this;
    }

    /** The refusals that bring a ban; 1 unless given, or 10 with {@link #messages}. */
    public Builder banAfter(int refusals) {
      banAfter = positive(refusals);
      return this;
    }

    /** The limits of each client's WebSocket messages, over all of its connections. */
    public Builder messages(Limit... all) {
      messages = distinct(all);
      return this;
    }

    /** The permits that each request takes; 1 unless given. */
    public Builder cost(long permits) {
      forbid(permits < 1, "a cost is 1 or more; use except to let requests by");
      cost = permits;
      costAttribute = null;
      return this;
    }

    /** Takes each request's cost from an attribute. A request without it costs 1. */
    public Builder costFromAttribute(String attribute) {
      cost = 1;
      costAttribute = attribute;
      return this;
    }

    /** The requests in flight under this rule on this node. */
    public Builder concurrency(int slots) {
      concurrency = positive(slots);
      return this;
    }

    /** Finds the number of requests in flight by itself, from the latency that it measures. */
    public Builder autoConcurrency() {
      concurrency = Overload.AUTO;
      return this;
    }

    /** The requests in flight for each client, over all nodes that share the store. */
    public Builder concurrencyPerClient(int requests) {
      concurrencyPerClient = positive(requests);
      return this;
    }

    /** How long a request may wait for a slot, or for a permit of a bucket. */
    public Builder waitUpTo(Duration longest) {
      forbid(
          longest.isNegative() || longest.compareTo(Duration.ofDays(1)) > 0,
          "a wait is from 0 to a day");
      longestWait = longest;
      return this;
    }

    /** How many may wait; an equal share of {@code max-waiting} unless given. */
    public Builder queue(int waiters) {
      queue = positive(waiters);
      return this;
    }

    /** The bytes of responses that each client gets in a second. */
    public Builder bandwidth(long bytesPerSecond) {
      forbid(
          bytesPerSecond < 1 || bytesPerSecond > 1_000_000_000_000L,
          "a bandwidth is from 1B/s to 1000GB/s");
      bandwidth = bytesPerSecond;
      return this;
    }

    /** A circuit breaker; null for none. */
    public Builder breaker(@Nullable BreakerSettings settings) {
      breaker = settings;
      return this;
    }

    /** Holds the breaker open or closed, as an operator's override does. */
    public Builder forceBreaker(boolean isOpen) {
      isForcedOpen = isOpen;
      return this;
    }

    /** Refuses while the process uses more than this share of its CPU. */
    public Builder shedAboveCpu(int percent) {
      forbid(percent < 1 || percent > 99, "a load to shed above is from 1% to 99%");
      shedAbove = percent;
      return this;
    }

    private static int positive(int number) {
      forbid(number < 1, "expected a number of 1 or more");
      return number;
    }

    /** The steps that are tried in turn for a refused request. */
    public Builder fallback(DegradationResponder... steps) {
      fallback = List.of(steps);
      return this;
    }

    /** The oldest cached response that is served; ten minutes unless given. */
    public Builder maxStale(Duration oldest) {
      forbid(oldest.toMillis() < 1 || oldest.toDays() > 366, "max-stale is from 1ms to a year");
      maxStale = oldest;
      return this;
    }

    /**
     * The query parameters, cookies and headers that make no difference to a response and say
     * nothing of its caller, as {@code utm_*}, {@code cookie:_ga*} and {@code
     * header:X-App-Version}.
     */
    public Builder cacheIgnore(String... names) {
      cacheIgnore = new CacheIgnore(List.of(names));
      return this;
    }

    /** Whether the rule is enforced, as it is unless given. */
    public Builder mode(Mode mode) {
      this.mode = mode;
      return this;
    }

    /** What decides when a shared store does not, in place of the application's setting. */
    public Builder onStoreFailure(OnStoreFailure onStoreFailure) {
      this.onStoreFailure = onStoreFailure;
      return this;
    }

    /**
     * Makes the rule.
     *
     * @throws IllegalArgumentException if its keys do not go together
     */
    public Rule build() {
      var overload =
          new Overload(
              concurrency,
              concurrencyPerClient,
              longestWait,
              queue,
              bandwidth,
              breaker,
              isForcedOpen,
              shedAbove);
      boolean hasPlans = !plans.isEmpty() || planSource != null || isPlanByRole;
      var rule =
          new RuleDefinition(
              name,
              match,
              except,
              by.isEmpty() ? List.of(CompiledSource.IP) : by,
              Objects.requireNonNullElse(limits, List.of()),
              Math.max(cost, 1),
              costAttribute,
              hasPlans ? new Plans(planSource, isPlanByRole, plans) : null,
              count,
              BanSettings.of(ban, banAfter, !messages.isEmpty() && !by.contains(Source.global())),
              messages,
              fallback,
              CacheSettings.of(fallback, maxStale, cacheIgnore),
              mode,
              onStoreFailure,
              overload,
              copy()::copy);
      new RuleCheck(rule, this).run();
      return rule;
    }

    /** Every field's value is immutable, so a shallow copy will do. */
    private Builder copy() {
      try {
        return (Builder) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }
}
