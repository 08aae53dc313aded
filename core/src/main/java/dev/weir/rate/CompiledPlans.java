package dev.weir.rate;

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
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rule's limits for each plan. Limits of one shape share their usage, so an upgrade keeps it. */
public final class CompiledPlans {
  private final RuleDefinition rule;
  private final @Nullable Plans plans;
  private final CompiledLimits usual;
  private final Map<String, CompiledLimits> byPlan = new HashMap<>();
  private final CompiledLimits lenient;
  private final CompiledLimits messages;
  private final ThrottledLog failure = new ThrottledLog();

  public CompiledPlans(RuleDefinition rule, ZoneId zone, OnStoreFailure onFailure, Store store) {
    this.rule = rule;
    this.plans = rule.plans();
    Function<Limit, Counter> counter = limit -> new Counter(rule.name(), limit, zone, onFailure);
    Function<Stream<Counter>, CompiledLimits> rate =
        all -> new CompiledLimits(rule.name(), all.toList(), store);
    usual = rate.apply(rule.limits().stream().map(counter));
    if (plans != null) {
      plans
          .limits()
          .forEach((plan, own) -> byPlan.put(plan, rate.apply(own.stream().map(counter))));
    }
    lenient =
        plans == null
            ? usual
            : rate.apply(
                rule.limits().stream()
                    .map(counter)
                    .map(each -> each.limit().isQuota() ? Counters.unlimited(each) : each));
    messages =
        rate.apply(
            rule.messages().stream().map(counter).map(each -> Counters.separate(each, "messages")));
  }

  /** The rate of a plan; the usual one for none, or for one that the rule does not list. */
  public CompiledLimits of(@Nullable String plan) {
    return plan == null ? usual : byPlan.getOrDefault(plan, usual);
  }

  /** The rate of a request. */
  public CompiledLimits of(Caller caller, CompiledCondition matched) {
    if (plans == null) {
      return usual;
    }
    try {
      return of(plans.of(caller, matched));
    } catch (RuntimeException e) {
      failure.once(
          () ->
              rule.title()
                  + " could not look a plan up: "
                  + ThrottledLog.describe(e)
                  + ". Such requests get its limit, but quotas of a day or more do not refuse them.");
      return lenient;
    }
  }

  /** The plan that has this rate; null for the usual one. */
  public @Nullable String planOf(CompiledLimits rate) {
    return byPlan.keySet().stream().filter(plan -> byPlan.get(plan) == rate).findAny().orElse(null);
  }

  /** The rate of WebSocket messages. */
  public CompiledLimits messages() {
    return messages;
  }

  /** The counters of all plans. Some may share a usage. */
  public List<Counter> counters() {
    return Stream.concat(Stream.of(usual, messages), byPlan.values().stream())
        .flatMap(rate -> rate.counters().stream())
        .toList();
  }
}
