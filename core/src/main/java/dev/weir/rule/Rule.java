package dev.weir.rule;

import dev.weir.http.DegradationResponder;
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
    @Nullable OnStoreFailure onStoreFailure) {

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
      if (limits.isEmpty()) {
        if (!by.isEmpty() || cost > 0) {
          throw BadValue.ofKey(by.isEmpty() ? "cost" : "by", "this has no effect without a limit");
        }
        if (mode == Mode.ENFORCE || mode == Mode.SHADOW) {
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
          onStoreFailure);
    }
  }
}
