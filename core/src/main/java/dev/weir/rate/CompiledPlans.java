package dev.weir.rate;

import static java.util.function.UnaryOperator.identity;

import dev.weir.rule.Limit;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.Plans;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.spi.ThrottledLog;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.store.internal.Counters;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rule's limits for each plan. Limits of one shape share their usage, so an upgrade keeps it. */
public final class CompiledPlans {
  private final RuleDefinition rule;
  private final @Nullable Plans plans;
  private final CompiledLimits withoutPlan;
  private final Map<String, CompiledLimits> byPlan = new HashMap<>();
  private final CompiledLimits onPlanFailure;
  private final CompiledLimits messages;
  private final ThrottledLog failure = new ThrottledLog();

  public CompiledPlans(RuleDefinition rule, ZoneId zone, OnStoreFailure onFailure, Store store) {
    this.rule = rule;
    this.plans = rule.plans();
    BiFunction<List<Limit>, UnaryOperator<Counter>, CompiledLimits> compile =
        (limits, adjust) -> {
          var counters =
              limits.stream().map(each -> new Counter(rule.name(), each, zone, onFailure));
          return new CompiledLimits(rule.name(), counters.map(adjust).toList(), store);
        };
    withoutPlan = compile.apply(rule.limits(), identity());
    if (plans != null) {
      plans.limits().forEach((plan, own) -> byPlan.put(plan, compile.apply(own, identity())));
    }
    UnaryOperator<Counter> liftQuota = c -> c.limit().isQuota() ? Counters.unlimited(c) : c;
    onPlanFailure = plans == null ? withoutPlan : compile.apply(rule.limits(), liftQuota);
    messages = compile.apply(rule.messages(), each -> Counters.separate(each, "messages"));
  }

  /** The limits of a plan; the rule's own for none, or for a plan that it does not list. */
  public CompiledLimits of(@Nullable String plan) {
    return plan == null ? withoutPlan : byPlan.getOrDefault(plan, withoutPlan);
  }

  /** The limits of a request's plan. */
  public CompiledLimits of(Caller caller, CompiledCondition matched) {
    if (plans == null) {
      return withoutPlan;
    }
    try {
      return of(plans.of(caller, matched));
    } catch (RuntimeException e) {
      failure.threw(
          rule.title()
              + " could not look a plan up. Such requests get its limit, but quotas of a day or more do not refuse them. The source threw",
          e);
      return onPlanFailure;
    }
  }

  /** The plan that has these limits; null for the rule's own. */
  public @Nullable String planOf(CompiledLimits limits) {
    return byPlan.keySet().stream()
        .filter(plan -> byPlan.get(plan) == limits)
        .findAny()
        .orElse(null);
  }

  /** The limits of WebSocket messages. */
  public CompiledLimits messages() {
    return messages;
  }

  /** The counters of all plans. Some may share a usage. */
  public List<Counter> counters() {
    return Stream.concat(Stream.of(withoutPlan, messages), byPlan.values().stream())
        .flatMap(limits -> limits.counters().stream())
        .toList();
  }
}
