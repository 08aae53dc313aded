package dev.weir.rule;

import dev.weir.rule.internal.BanSettings;
import dev.weir.rule.internal.InvalidValueException;
import dev.weir.rule.internal.Overload;
import dev.weir.rule.internal.Plans;
import dev.weir.rule.internal.RuleDefinition;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys of a rule that do not go together, or that can have no effect.
 *
 * @param given the rule's builder, which tells a key that was given from its default
 */
record RuleCheck(RuleDefinition rule, Rule.Builder given) {
  void run() {
    checkOverload(rule.overload());
    checkLimits();
    checkPlans(rule.plans());
    checkBan(rule.ban());
    checkSteps();
  }

  private void checkOverload(Overload overload) {
    boolean hasSlots = overload.concurrency() != 0;
    forbid(
        overload.waits() && !hasSlots && rule.allLimits().noneMatch(Limit::isBucket),
        "wait",
        "there is nothing to wait for without concurrency, or a burst or paced limit");
    forbid(
        overload.isForcedOpen() != null && overload.breaker() == null,
        "breaker",
        "the rule has no breaker; to switch it off, set its mode to degrade");
    forbid(
        overload.queue() > 0 && !overload.waits(),
        "queue",
        "nobody queues without a wait, such as 10s");
    forbid(
        overload.bandwidth() > 0 && !hasSlots,
        "bandwidth",
        "a slowed response holds a thread, so the rule needs concurrency too");
  }

  private void checkLimits() {
    if (rule.allLimits().findAny().isEmpty()) {
      String reason =
          "this has no effect without a limit"
              + (rule.overload().concurrency() == 0
                  ? ""
                  : "; concurrency is for all clients together, and concurrency-per-client for each");
      forbid(given.cost > 0, "cost", reason);
      forbid(!given.by.isEmpty() && !rule.isByClient(), "by", reason);
      forbid(rule.count() != null, "count", reason);
      boolean isUsed =
          rule.isByClient()
              || rule.overload().isUsed()
              || rule.fallback().stream().anyMatch(step -> step.name().equals("file"));
      forbid(
          !isUsed && (rule.mode() == Mode.ENFORCE || rule.mode() == Mode.SHADOW),
          "limit",
          "the rule does nothing without a limit, such as 100/min");
    }
    forbid(
        rule.allLimits().anyMatch(limit -> limit.capacity() > 0 && limit.capacity() < rule.cost()),
        "cost",
        "no request could pass, as this is more than the rule's limit allows at once");
  }

  private void checkPlans(@Nullable Plans plans) {
    if (plans == null) {
      return;
    }
    forbid(plans.limits().isEmpty(), "plan", "this has no effect without plans");
    forbid(
        given.limits == null,
        "plans",
        "the rule needs a limit for all other plans, which may be unlimited");
    forbid(
        plans.source() == null && !plans.isByRole() && rule.matchesRequests(),
        "plans",
        "the rule needs a plan, such as attribute:plan, that says which a request has");
  }

  private void checkBan(@Nullable BanSettings ban) {
    boolean isAutomatic = ban != null && !ban.lengths().isEmpty();
    forbid(
        given.banAfter > 0 && !isAutomatic,
        "ban-after",
        "this has no effect without the length of a ban, such as ban: 15min");
    forbid(
        ban != null && rule.by().contains(Source.global()),
        "ban",
        "with by: global, one client would get everyone banned");
    forbid(
        isAutomatic && rule.allLimits().findAny().isEmpty() && rule.messages().isEmpty(),
        "ban",
        "only a limit's refusals bring a ban, and the rule has no limit");
  }

  private void checkSteps() {
    String reason = "this has no effect without cache or shared-cache in the fallback";
    forbid(given.maxStale != null && rule.cache() == null, "max-stale", reason);
    forbid(!given.cacheIgnore.items().isEmpty() && rule.cache() == null, "cache-ignore", reason);
    if (rule.waitingRoom() != null) {
      forbid(
          rule.limits().stream().filter(Limit::isBucket).count() != 1 || rule.plans() != null,
          "fallback",
          "a waiting room gives out the turns of one burst or paced limit, as 10/s paced, and has no plans");
    }
  }

  private static void forbid(boolean isWrong, String key, String reason) {
    if (isWrong) {
      throw InvalidValueException.ofKey(key, reason);
    }
  }
}
