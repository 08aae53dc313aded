package dev.weir.config;

import static dev.weir.config.SettingsTable.RULES;
import static dev.weir.rule.internal.Preconditions.forbid;
import static dev.weir.rule.internal.Preconditions.require;

import dev.weir.config.SettingKey.Trait;
import dev.weir.rule.internal.RuleDefinition;
import java.util.List;

/** Parses what an operator changes of a running rule. */
public final class OverrideParser {
  private OverrideParser() {}

  /** The rule that a key such as {@code rules.api.limit} is about. */
  public static String rule(String key) {
    String[] parts = key.split("\\.", 3);
    if (parts.length < 3 || !key.startsWith(RULES)) {
      throw setting(key, "").fail("expected a key such as rules.api.limit, or master-switch");
    }
    return parts[1];
  }

  /**
   * The rule with this one change.
   *
   * @throws SettingException if it cannot be made
   */
  public static RuleDefinition apply(RuleDefinition rule, String key, String value) {
    String ruleKey = key.substring(RULES.length() + rule.name().length() + 1);
    return setting(key, value).read(setting -> changed(rule, ruleKey, setting));
  }

  private static Setting setting(String key, String value) {
    return Setting.of(key, value, "override");
  }

  private static RuleDefinition changed(RuleDefinition rule, String key, Setting setting) {
    // With placeholders, whoever may override could read the environment through the errors.
    forbid(
        setting.rawList().isEmpty() || setting.rawList().stream().anyMatch(v -> v.contains("${")),
        "an override needs a value, with no placeholder in it");
    if (key.startsWith("plans.")) {
      require(
          rule.plans() != null && rule.plans().limits().containsKey(key.split("\\.", 2)[1]),
          "the rule has no such plan");
    }
    SettingKey<?> entry = SettingsTable.ruleKey(key);
    require(
        entry != null && entry.is(Trait.OVERRIDABLE),
        "an override changes a rule's limit, plans.NAME, concurrency, mode or breaker");
    if (key.equals("breaker")) { // An operator forces its state, and does not switch it on or off.
      String state = Spelling.oneOf(setting.text(), List.of("open", "closed"));
      return rule.with(builder -> builder.forceBreaker(state.equals("open")));
    }
    return rule.with(
        builder -> new RuleDraft(builder, new Resources(path -> null)).set(key, setting));
  }
}
