package dev.weir.rule;

import dev.weir.http.DegradationResponder;
import dev.weir.rule.internal.BanSettings;
import dev.weir.rule.internal.BuiltInStep;
import dev.weir.rule.internal.CacheIgnore;
import dev.weir.rule.internal.CacheSettings;
import dev.weir.rule.internal.InvalidValueException;
import dev.weir.rule.internal.Overload;
import dev.weir.rule.internal.Plans;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which requests are limited, who is counted, how many may pass and what the rest get. Applications
 * need only the {@link Builder}.
 *
 * @param match null where it was not given; empty keeps the rule for Java calls
 * @param costAttribute the request attribute that gives the cost, if any
 * @param count the statuses that stay charged; null for all
 * @param messages the limits of WebSocket messages
 * @param onStoreFailure null where the application's setting holds
 * @param origin what the rule was built by, for {@link #with}
 */
public record Rule(
    String name,
    @Nullable List<Condition> match,
    List<Condition> except,
    List<Source> by,
    List<Limit> limits,
    long cost,
    @Nullable String costAttribute,
    @Nullable Plans plans,
    @Nullable IntPredicate count,
    @Nullable BanSettings ban,
    List<Limit> messages,
    List<DegradationResponder> fallback,
    @Nullable CacheSettings cache,
    Mode mode,
    @Nullable OnStoreFailure onStoreFailure,
    Overload overload,
    Supplier<Builder> origin) {

  /** Internal: how log lines name the rule. */
  public String title() {
    return "Weir's rule \"" + name + '"';
  }

  /** Internal: whether the rule keeps anything for each {@code by} key. */
  public boolean isByClient() {
    return allLimits().findAny().isPresent()
        || !messages.isEmpty()
        || ban != null
        || cache != null
        || overload.isByClient();
  }

  /** Internal: the limits of all plans. */
  public Stream<Limit> allLimits() {
    Stream<List<Limit>> ofPlans = plans == null ? Stream.empty() : plans.limits().values().stream();
    return Stream.concat(limits.stream(), ofPlans.flatMap(List::stream));
  }

  /** Internal: the step, if the fallback has it. */
  public @Nullable BuiltInStep waitingRoom() {
    for (DegradationResponder step : fallback) {
      if (step instanceof BuiltInStep own && own.isWaitingRoom()) {
        return own;
      }
    }
    return null;
  }

  /** Internal: whether the rule has conditions for requests. */
  public boolean matchesRequests() {
    return match != null && !match.isEmpty();
  }

  /** Internal: this rule with some keys changed. */
  public Rule with(Consumer<Builder> change) {
    Builder builder = origin.get();
    change.accept(builder);
    return builder.build();
  }

  /** Internal: whether the rule reads what the application's authentication may have set. */
  public boolean readsIdentity() {
    return costAttribute != null
        || (plans != null && plans.readsIdentity())
        || by.stream().anyMatch(Source::readsIdentity)
        || except.stream().anyMatch(Condition::readsIdentity)
        || (match != null && match.stream().anyMatch(Condition::readsIdentity));
  }

  /** Internal: whether the rule reads a field of the body. */
  public boolean readsBody() {
    Stream<Source> compared =
        Stream.concat(except.stream(), Stream.ofNullable(match).flatMap(List::stream))
            .flatMap(Condition::sources);
    return Stream.of(
            by.stream(), compared, Stream.ofNullable(plans == null ? null : plans.source()))
        .flatMap(sources -> sources)
        .anyMatch(Source::isOfBody);
  }

  /** Internal: whether the rule reads a path variable that only a JAX-RS template can give. */
  public boolean readsTemplate() {
    return PathVariables.keyWithUndeclared(this) != null;
  }

  /** Internal: fails if the rule reads a path variable that none of its patterns has. */
  public void checkVariables() {
    String key = PathVariables.keyWithUndeclared(this);
    if (key != null) {
      throw InvalidValueException.ofKey(
          key, "path:NAME needs {NAME} in the path that the rule matches");
    }
  }

  /** Has one method for each rule key. A second call replaces the first. */
  public static final class Builder implements Cloneable {
    private final String name;
    private @Nullable List<Condition> match;
    private List<Condition> except = List.of();
    private List<Source> by = List.of();
    private @Nullable List<Limit> limits;
    private @Nullable Source planSource;
    private boolean isPlanByRole;
    private Map<String, List<Limit>> plans = Map.of();
    private @Nullable IntPredicate count;
    private @Nullable List<Duration> ban;
    private int banAfter;
    private List<Limit> messages = List.of();
    private @Nullable Duration maxStale;
    private CacheIgnore cacheIgnore = CacheIgnore.NOTHING;
    private long cost;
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
      if (name.isBlank() || name.length() > 200 || name.chars().anyMatch(Character::isISOControl)) {
        throw new IllegalArgumentException("a rule's name is 1 to 200 printable characters");
      }
      this.name = name;
    }

    /** The requests that the rule applies to. With no condition, it is for Java calls only. */
    public Builder match(Condition... any) {
      match = List.of(any);
      return this;
    }

    /** The requests that the rule leaves alone although they match. */
    public Builder except(Condition... any) {
      except = List.of(any);
      return this;
    }

    /** Who is counted: each combination of these values apart. The address, unless given. */
    public Builder by(Source... sources) {
      by = List.of(sources);
      if (by.size() > 1 && by.contains(Source.global())) {
        throw new IllegalArgumentException("global counts everyone together, so it stands alone");
      }
      return this;
    }

    /** The limits, which a request must all pass. */
    public Builder limit(Limit... all) {
      limits = distinct(all);
      return this;
    }

    private static List<Limit> distinct(Limit... limits) {
      if (Stream.of(limits).map(Limit::shape).distinct().count() < limits.length) {
        throw new IllegalArgumentException("two limits have one algorithm and period; keep one");
      }
      return List.of(limits);
    }

    /** What names a request's plan. */
    public Builder plan(Source source) {
      if (source == Source.global()) {
        throw new IllegalArgumentException("global is the same for everyone, so it names no plan");
      }
      planSource = source;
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
      if (permits < 1) {
        throw new IllegalArgumentException("a cost is 1 or more; use except to let requests by");
      }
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

    /** Finds that number from the latency that it measures. */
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
      if (longest.isNegative() || longest.compareTo(Duration.ofDays(1)) > 0) {
        throw new IllegalArgumentException("a wait is from 0 to a day");
      }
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
      if (bytesPerSecond < 1 || bytesPerSecond > 1_000_000_000_000L) {
        throw new IllegalArgumentException("a bandwidth is from 1B/s to 1000GB/s");
      }
      bandwidth = bytesPerSecond;
      return this;
    }

    /** A circuit breaker; null for none. */
    public Builder breaker(@Nullable BreakerSettings settings) {
      breaker = settings;
      return this;
    }

    /** Internal: for overrides. */
    public Builder forceBreaker(boolean isOpen) {
      isForcedOpen = isOpen;
      return this;
    }

    /** Refuses while the process uses more than this share of its CPU. */
    public Builder shedAboveCpu(int percent) {
      if (percent < 1 || percent > 99) {
        throw new IllegalArgumentException("a load to shed above is from 1% to 99%");
      }
      shedAbove = percent;
      return this;
    }

    private static int positive(int number) {
      if (number < 1) {
        throw new IllegalArgumentException("expected a number of 1 or more");
      }
      return number;
    }

    /** The steps that are tried in turn for a refused request. */
    public Builder fallback(DegradationResponder... steps) {
      fallback = List.of(steps);
      return this;
    }

    /** The oldest cached response that is served; ten minutes unless given. */
    public Builder maxStale(Duration oldest) {
      if (oldest.toMillis() < 1 || oldest.toDays() > 366) {
        throw new IllegalArgumentException("max-stale is from 1ms to a year");
      }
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
          new Rule(
              name,
              match,
              except,
              by.isEmpty() ? List.of(Source.ip()) : by,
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
      var given =
          new RuleCheck.Given(
              limits != null,
              !by.isEmpty(),
              cost > 0,
              banAfter > 0,
              maxStale != null,
              !cacheIgnore.items().isEmpty());
      new RuleCheck(rule, given).run();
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
