package dev.weir.config;

import dev.weir.rule.Limit;
import dev.weir.rule.Rule;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Limits of more than a day outlast a process, so the default store must not take them. */
public final class LongLimits {
  private LongLimits() {}

  /** Fails if the rule has such a limit. */
  static void refuse(Rule rule, RuleSettings text) {
    String key = find(rule);
    if (key != null) {
      throw text.fail(key, reason(text.place(key)));
    }
  }

  /** The same for a rule that an override has made. */
  public static void refuse(Rule rule) {
    if (find(rule) != null) {
      throw new IllegalArgumentException(rule.title() + ": " + reason("an override") + ".");
    }
  }

  /** The key that gives the rule such a limit, if any does. */
  private static @Nullable String find(Rule rule) {
    Map<String, List<Limit>> byKey = new LinkedHashMap<>();
    byKey.put("limit", rule.limits());
    byKey.put("messages", rule.messages());
    if (rule.plans() != null) {
      rule.plans().limits().forEach((plan, limits) -> byKey.put(PolicyText.PLANS + plan, limits));
    }
    return byKey.entrySet().stream()
        .filter(entry -> entry.getValue().stream().anyMatch(LongLimits::isLong))
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(null);
  }

  private static boolean isLong(Limit limit) {
    return limit.months() > 0 || limit.periodMicros() > TimeUnit.DAYS.toMicros(1);
  }

  private static String reason(String place) {
    return "a limit of more than a day needs a store, since a restart forgets what is counted in memory. To accept that, add "
        + Syntax.beside(place, "store", "memory")
        + ". To keep the usage, give a shared store there, such as redis://HOST:6379, which takes a restart";
  }
}
