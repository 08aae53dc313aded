package dev.weir.config;

import dev.weir.rule.internal.InvalidValueException;
import dev.weir.rule.internal.RuleDefinition;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The mistakes and warnings of a {@link DeploymentCheck}, each with the place of its setting. */
record Findings(Configuration configuration, List<String> warnings) {
  void warn(SettingException doubt) {
    warnings.add(String.valueOf(doubt.getMessage()));
  }

  SettingException mistake(@Nullable RuleDefinition rule, String key, String reason) {
    return mistake(rule, key, reason, UnaryOperator.identity());
  }

  /** Quotes the setting as it was written, since a placeholder may have given its paths. */
  SettingException mistake(
      @Nullable RuleDefinition rule, String key, String reason, UnaryOperator<String> correction) {
    Setting written = find(rule, key);
    if (written == null) {
      String subject = rule == null ? key : "rule \"" + rule.name() + '"';
      return new SettingException(subject + ": " + reason + ".");
    }
    String text = String.join(", ", written.items());
    String meant = correction.apply(text);
    return written.fail(
        InvalidValueException.suggesting(reason, meant.equals(text) ? null : meant));
  }

  @Nullable Setting find(@Nullable RuleDefinition rule, String key) {
    String name = rule == null ? "" : rule.name();
    boolean isTopLevel = rule == null || name.equals("default");
    Map<String, List<Setting>> frontEnds = configuration.frontEnds();
    RulesFile file = configuration.file();
    Stream<Setting> own =
        frontEnds.getOrDefault(name, List.of()).stream().filter(s -> s.key().equals(key));
    Stream<Setting> shared =
        Stream.of(
                frontEnds.values().stream().flatMap(List::stream).toList(),
                configuration.parameters(),
                file == null ? List.<Setting>of() : file.settings())
            .flatMap(List::stream)
            .filter(
                s ->
                    s.key().equals(SettingsTable.RULES + name + "." + key)
                        || (isTopLevel && s.key().equals(key)));
    return Stream.concat(own, shared).findFirst().orElse(null);
  }
}
