package dev.weir.rule.internal;

import dev.weir.http.DegradationResponder;
import dev.weir.rule.Limit;
import dev.weir.rule.Mode;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.Rule;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All the keys of one rule, checked and with their defaults filled in.
 *
 * @param match null where it was not given; empty keeps the rule for Java calls
 * @param costAttribute the request attribute that gives the cost, if any
 * @param count the statuses that stay charged; null for all
 * @param messages the limits of WebSocket messages
 * @param onStoreFailure null where the application's setting holds
 * @param origin gives a copy of the builder that made the rule, for {@link #with}
 */
public record RuleDefinition(
    String name,
    @Nullable List<CompiledCondition> match,
    List<CompiledCondition> except,
    List<CompiledSource> by,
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
    Supplier<Rule.Builder> origin)
    implements Rule {

  /** Builds a rule. Only {@link Rule.Builder} makes them, so each is of this type. */
  public static RuleDefinition of(Rule.Builder builder) {
    return (RuleDefinition) builder.build();
  }

  /** How log lines name the rule. */
  public String title() {
    return "Weir's rule \"" + name + '"';
  }

  /** Whether the rule keeps anything for each {@code by} key. */
  public boolean isByClient() {
    return allLimits().findAny().isPresent()
        || !messages.isEmpty()
        || ban != null
        || cache != null
        || overload.isByClient();
  }

  /** The limits of all plans. */
  public Stream<Limit> allLimits() {
    Stream<List<Limit>> ofPlans = plans == null ? Stream.empty() : plans.limits().values().stream();
    return Stream.concat(limits.stream(), ofPlans.flatMap(List::stream));
  }

  /** The fallback's waiting room, if it has one. */
  public @Nullable BuiltInStep waitingRoom() {
    for (DegradationResponder step : fallback) {
      if (step instanceof BuiltInStep builtIn && builtIn.isWaitingRoom()) {
        return builtIn;
      }
    }
    return null;
  }

  /** Whether the rule has conditions for requests. */
  public boolean matchesRequests() {
    return match != null && !match.isEmpty();
  }

  /** This rule with some keys changed. */
  public RuleDefinition with(Consumer<Rule.Builder> change) {
    Rule.Builder builder = origin.get();
    change.accept(builder);
    return of(builder);
  }

  /** The {@code match} and {@code except} conditions. */
  private Stream<CompiledCondition> conditions() {
    return Stream.concat(Stream.ofNullable(match).flatMap(List::stream), except.stream());
  }

  private Stream<CompiledSource> planSource() {
    return Stream.ofNullable(plans == null ? null : plans.source());
  }

  /** Every source that the rule reads, for whatever key. */
  private Stream<CompiledSource> sources() {
    return Stream.concat(
        Stream.concat(by.stream(), planSource()), conditions().flatMap(CompiledCondition::sources));
  }

  /** Whether the rule reads what the application's authentication may have set. */
  public boolean readsIdentity() {
    return costAttribute != null
        || (plans != null && plans.isByRole())
        || sources().anyMatch(CompiledSource::readsIdentity)
        || conditions().anyMatch(CompiledCondition::readsIdentity);
  }

  /** Whether the rule is of the kind that limits failed attempts to sign in. */
  public boolean guardsLogin() {
    return count != null || ban != null;
  }

  /** Whether the rule reads a field of the body. */
  public boolean readsBody() {
    return sources().anyMatch(CompiledSource::isOfBody);
  }

  /** Whether the rule reads a path variable that only a JAX-RS template can give. */
  public boolean readsTemplate() {
    return keyWithUndeclaredVariable() != null;
  }

  /** The key that reads a {@code path:NAME} whose variable the rule's paths lack, if one does. */
  public @Nullable String keyWithUndeclaredVariable() {
    if (match == null || match.isEmpty()) {
      return null;
    }
    Predicate<@Nullable String> isUndeclared =
        name -> name != null && match.stream().noneMatch(c -> c.declares(name));
    if (by.stream().map(CompiledSource::variable).anyMatch(isUndeclared)) {
      return "by";
    }
    if (planSource().map(CompiledSource::variable).anyMatch(isUndeclared)) {
      return "plan";
    }
    if (except.stream().flatMap(CompiledCondition::undeclaredVariables).anyMatch(isUndeclared)) {
      return "except";
    }
    return match.stream().anyMatch(CompiledCondition::hasUndeclaredVariable) ? "match" : null;
  }

  /**
   * Whether a WebSocket may open under this rule only if Weir sees its messages and its close.
   * Slots of a rule for all paths do not count: they are meant for requests, and the handshake
   * takes one.
   */
  public boolean needsConfigurator() {
    boolean hasSlots = overload.concurrency() != 0 || overload.concurrencyPerClient() != 0;
    boolean hasPath = match != null && match.stream().anyMatch(c -> !c.segments().isEmpty());
    return mode != Mode.OFF
        && mode != Mode.SHADOW
        && (!messages.isEmpty() || (hasSlots && hasPath));
  }
}
