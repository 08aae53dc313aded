package dev.weir.config;

import dev.weir.rule.Rule;
import java.util.List;
import java.util.function.Consumer;

/** Reads what an operator changes of a running rule. */
public final class OverrideParser {
  private OverrideParser() {}

  /** The rule that a key such as {@code rules.api.limit} is about. */
  public static String rule(String key) {
    String[] parts = key.split("\\.", 3);
    if (parts.length < 3 || !key.startsWith(KnownKeys.RULES)) {
      throw setting(key, "").fail("expected a key such as rules.api.limit, or master-switch");
    }
    return parts[1];
  }

  /**
   * The rule with this one change.
   *
   * @throws SettingException if it cannot be made
   */
  public static Rule apply(Rule rule, String key, String value) {
    String own = key.substring(KnownKeys.RULES.length() + rule.name().length() + 1);
    return setting(key, value).read(setting -> rule.with(change(rule, own, setting)));
  }

  private static Setting setting(String key, String value) {
    return Setting.of(key, value, "override");
  }

  private static Consumer<Rule.Builder> change(Rule rule, String key, Setting setting) {
    // Or whoever may override could read the environment through the errors.
    if (setting.rawList().isEmpty() || setting.rawList().stream().anyMatch(v -> v.contains("${"))) {
      throw new IllegalArgumentException("an override needs a value, with no placeholder in it");
    }
    if (key.startsWith(PolicyText.PLANS)) {
      String plan = key.substring(PolicyText.PLANS.length());
      if (rule.plans() == null || !rule.plans().limits().containsKey(plan)) {
        throw new IllegalArgumentException("the rule has no such plan");
      }
      return builder -> builder.plans(plan, PolicyText.limits(setting.list()));
    }
    return switch (key) {
      case "limit" -> builder -> builder.limit(PolicyText.limits(setting.list()));
      case "mode" -> builder -> builder.mode(RuleSettings.mode(setting));
      case "breaker" ->
          builder ->
              builder.forceBreaker(
                  Spelling.oneOf(setting.text(), List.of("open", "closed")).equals("open"));
      case "concurrency" -> builder -> new OverloadText().apply(key, setting.text(), builder);
      default ->
          throw new IllegalArgumentException(
              "an override changes a rule's limit, plans.NAME, concurrency, mode or breaker");
    };
  }
}
