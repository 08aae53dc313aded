package dev.weir.rule;

import dev.weir.http.DegradationResponder;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which requests are limited, who is counted, how many may pass and what the rest get.
 *
 * @param match null where it was not given; empty keeps the rule for Java calls
 * @param costAttribute the request attribute that gives the cost, if any
 * @param onStoreFailure null where the application's setting holds
 */
public record Rule(
    String name,
    @Nullable List<Condition> match,
    List<Condition> except,
    List<Source> by,
    List<Limit> limits,
    long cost,
    @Nullable String costAttribute,
    List<DegradationResponder> fallback,
    Mode mode,
    @Nullable OnStoreFailure onStoreFailure,
    Overload overload) {

  /** Internal: how log lines name the rule. */
  public String title() {
    return "Weir's rule \"" + name + '"';
  }

  /** Internal: whether the rule keeps anything for each {@code by} key. */
  public boolean isByClient() {
    return !limits.isEmpty() || overload.isByClient();
  }

  /** Internal: whether the rule reads what the application's authentication may have set. */
  public boolean readsIdentity() {
    return costAttribute != null
        || by.stream().anyMatch(Source::readsIdentity)
        || except.stream().anyMatch(Condition::readsIdentity)
        || (match != null && match.stream().anyMatch(Condition::readsIdentity));
  }

  /** Internal: whether the rule reads a path variable that only a JAX-RS template can give. */
  public boolean readsTemplate() {
    return keyWithUndeclaredVariable() != null;
  }

  /** Internal: fails if the rule reads a path variable that none of its patterns has. */
  public void checkVariables() {
    String key = keyWithUndeclaredVariable();
    if (key != null) {
      throw BadValue.ofKey(key, "path:NAME needs {NAME} in the path that the rule matches");
    }
  }

  private @Nullable String keyWithUndeclaredVariable() {
    if (match == null || match.isEmpty()) {
      return null;
    }
    if (lacksAny(match, by.stream().flatMap(source -> Stream.ofNullable(source.variable())))) {
      return "by";
    }
    if (lacksAny(match, except.stream().flatMap(Condition::undeclaredVariables))) {
      return "except";
    }
    return lacksAny(List.of(), match.stream().flatMap(Condition::undeclaredVariables))
        ? "match"
        : null;
  }

  private static boolean lacksAny(List<Condition> paths, Stream<String> variables) {
    return variables.anyMatch(
        variable -> paths.stream().noneMatch(path -> path.declares(variable)));
  }

  /** Has one method for each rule key. A second call replaces the first. */
  public static final class Builder {
    private final String name;
    private @Nullable List<Condition> match;
    private List<Condition> except = List.of();
    private List<Source> by = List.of();
    private List<Limit> limits = List.of();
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
      limits = List.of(all);
      if (limits.stream().map(Limit::shape).distinct().count() < limits.size()) {
        throw new IllegalArgumentException("two limits have one algorithm and period; keep one");
      }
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
              concurrency, concurrencyPerClient, longestWait, queue, bandwidth, breaker, shedAbove);
      overload.check(limits.stream().anyMatch(Limit::isBucket));
      if (limits.isEmpty()) {
        if (cost > 0 || (!by.isEmpty() && !overload.isByClient())) {
          throw BadValue.ofKey(
              cost > 0 ? "cost" : "by",
              "this has no effect without a limit"
                  + (concurrency == 0 ? "" : "; concurrency is for all clients together"));
        }
        if (!overload.isUsed() && (mode == Mode.ENFORCE || mode == Mode.SHADOW)) {
          throw BadValue.ofKey("limit", "the rule does nothing without a limit, such as 100/min");
        }
      }
      if (limits.stream().anyMatch(limit -> limit.capacity() > 0 && limit.capacity() < cost)) {
        throw BadValue.ofKey(
            "cost", "no request could pass, as this is more than the rule's limit allows at once");
      }
      List<Source> counted = by.isEmpty() ? List.of(Source.ip()) : by;
      return new Rule(
          name,
          match,
          except,
          counted,
          limits,
          Math.max(cost, 1),
          costAttribute,
          fallback,
          mode,
          onStoreFailure,
          overload);
    }
  }
}
