package dev.weir.config;

import dev.weir.rule.BreakerSettings;
import dev.weir.rule.Rule;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A rule's builder while settings are parsed into it. A breaker is gathered from several keys. */
final class RuleDraft {
  final Rule.Builder builder;

  private final Resources resources;
  private BreakerSettings breaker = BreakerSettings.DEFAULTS;
  private boolean isBreakerOff;

  RuleDraft(Rule.Builder builder, Resources resources) {
    this.builder = builder;
    this.resources = resources;
  }

  /** Applies a setting whose key within the rule is the one given, and is known to the table. */
  void set(String key, Setting setting) {
    var entry = Objects.requireNonNull(SettingsTable.ruleKey(key));
    setting.apply(given -> entry.parse(key, given, resources).accept(this));
  }

  /** Null wins over any other key, so that a parameter can switch off the file's breaker. */
  void changeBreaker(Function<BreakerSettings, @Nullable BreakerSettings> change) {
    BreakerSettings changed = change.apply(breaker);
    isBreakerOff |= changed == null;
    breaker = Objects.requireNonNullElse(changed, breaker);
    builder.breaker(isBreakerOff ? null : breaker);
  }
}
