package dev.weir.config;

import dev.weir.rule.Limit;
import dev.weir.rule.internal.RuleDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Refuses limits of more than a day, whose usage the default store would lose at a restart. */
public final class LongLimits {
  private LongLimits() {}

  /** Fails if the rule has such a limit. */
  static void refuse(RuleDefinition rule, RuleSettings settings) {
    String key = find(rule);
    if (key != null) {
      throw settings.fail(key, reason(settings.place(key)));
    }
  }

  /** The same for a rule that an override has made. */
  public static void refuse(RuleDefinition rule) {
    if (find(rule) != null) {
      throw new IllegalArgumentException(rule.title() + ": " + reason("an override") + ".");
    }
  }

  /** The key that gives the rule such a limit, if any does. */
  private static @Nullable String find(RuleDefinition rule) {
    Map<String, List<Limit>> byKey = new LinkedHashMap<>();
    byKey.put("limit", rule.limits());
    byKey.put("messages", rule.messages());
    if (rule.plans() != null) {
      rule.plans().limits().forEach((plan, limits) -> byKey.put("plans." + plan, limits));
    }
    byKey.values().removeIf(limits -> limits.stream().noneMatch(LongLimits::isLong));
    return byKey.keySet().stream().findFirst().orElse(null);
  }

  private static boolean isLong(Limit limit) {
    return limit.months() > 0 || limit.periodMicros() > TimeUnit.DAYS.toMicros(1);
  }

  private static String reason(String place) {
    return "a limit of more than a day needs a store, since a restart forgets what is counted in memory. To accept that, add "
        + SettingSyntax.beside(place, "store", "memory")
        + ". To keep the usage, give a shared store there, such as redis://HOST:6379, which takes a restart";
  }
}
