package dev.weir.rule;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the keys of a rule that do not go together, or that can have no effect. */
final class RuleCheck {
  private final Rule rule;
  private final Set<String> given;

  /** {@code given} has those keys with a default that were set. */
  RuleCheck(Rule rule, Set<String> given) {
    this.rule = rule;
    this.given = given;
  }

  void run() {
    rule.overload().check(rule.allLimits().anyMatch(Limit::isBucket));
    checkLimits();
    checkPlans(rule.plans());
    checkBan(rule.ban());
    checkSteps();
  }

  private void checkLimits() {
    if (rule.allLimits().findAny().isEmpty()) {
      String reason =
          "this has no effect without a limit"
              + (rule.overload().concurrency() == 0
                  ? ""
                  : "; concurrency is for all clients together");
      forbid(given.contains("cost"), "cost", reason);
      forbid(given.contains("by") && !rule.isByClient(), "by", reason);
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
        !given.contains("limit"),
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
        given.contains("ban-after") && !isAutomatic,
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
    for (String key : List.of("max-stale", "cache-ignore")) {
      forbid(
          given.contains(key) && rule.cache() == null,
          key,
          "this has no effect without cache or shared-cache in the fallback");
    }
    if (rule.waitingRoom() != null) {
      forbid(
          rule.limits().stream().filter(Limit::isBucket).count() != 1 || rule.plans() != null,
          "fallback",
          "a waiting room gives out the turns of one burst or paced limit, as 10/s paced, and has no plans");
    }
  }

  private static void forbid(boolean holds, String key, String reason) {
    if (holds) {
      throw BadValue.ofKey(key, reason);
    }
  }

  /** The key that reads a path variable that none of the rule's patterns has, if one does. */
  static @Nullable String keyWithUndeclaredVariable(Rule rule) {
    List<Condition> match = rule.match();
    if (match == null || match.isEmpty()) {
      return null;
    }
    if (lacksAny(match, variables(rule.by().stream()))) {
      return "by";
    }
    if (lacksAny(match, variables(Stream.ofNullable(rule.plans()).map(Plans::source)))) {
      return "plan";
    }
    if (lacksAny(match, rule.except().stream().flatMap(Condition::undeclaredVariables))) {
      return "except";
    }
    return lacksAny(List.of(), match.stream().flatMap(Condition::undeclaredVariables))
        ? "match"
        : null;
  }

  private static Stream<String> variables(Stream<@Nullable Source> sources) {
    return sources.flatMap(source -> Stream.ofNullable(source == null ? null : source.variable()));
  }

  private static boolean lacksAny(List<Condition> paths, Stream<String> variables) {
    return variables.anyMatch(
        variable -> paths.stream().noneMatch(path -> path.declares(variable)));
  }
}
