package dev.weir.config;

import dev.weir.rule.internal.InvalidValueException;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sorts settings into rules, and works out which front end decides which. */
final class RuleSet {
  private static final String DEFAULT = "default";
  private static final String PROVIDER_CLASS = "classpath:dev/weir/jaxrs/WeirFeature.class";

  private final Map<String, RuleSettings> settingsByRule = new LinkedHashMap<>();
  private final Map<String, RuleDefinition> rules = new LinkedHashMap<>();
  private final Map<String, String> decidedAt = new HashMap<>();
  private final Set<String> pinned = new HashSet<>();

  RuleSet(Configuration configuration, Collection<Setting> shared) {
    shared.forEach(this::addShared);
    configuration.typedRules().forEach((name, typed) -> settingsOf(name).addTyped(typed));
    Map<String, List<Setting>> frontEnds = configuration.frontEnds();
    var filters = new LinkedHashMap<>(frontEnds);
    filters.remove(Settings.PROVIDER);
    filters.forEach(this::addOwn);
    checkUnnamed(frontEnds.keySet());
    settingsByRule.forEach(
        (name, settings) ->
            rules.put(name, settings.build(configuration.resources(), !frontEnds.isEmpty())));
    frontEnds.forEach(this::claim);
    filters.keySet().forEach(this::checkHasRules);
    if (!frontEnds.isEmpty()) {
      // Filters start before the provider does.
      checkVariables(
          frontEnds.containsKey(Settings.PROVIDER)
              || configuration.resources().exists(PROVIDER_CLASS));
    }
  }

  private void checkUnnamed(Set<String> frontEnds) {
    List<RuleSettings> named =
        settingsByRule.values().stream().filter(RuleSettings::hasOnlyNamedKeys).toList();
    for (RuleSettings settings : settingsByRule.values()) {
      UnnamedRule unnamed = settings.unnamed();
      if (unnamed == null) {
        continue;
      }
      // With the provider there may be rules in annotations, for which these keys could be meant.
      // A fallback alone is still of use there, as it answers for requests that fail.
      if (settingsByRule.size() > 1
          || (frontEnds.contains(Settings.PROVIDER) && !settings.has("fallback"))) {
        unnamed.checkIsWhole(named);
      }
      if (unnamed.where().equals(UnnamedRule.TOP_LEVEL)) {
        named.forEach(rule -> rule.hint("Keys at the top level are no defaults for it"));
        if (!frontEnds.isEmpty()) {
          unnamed.warnOfKeysNotShared(named);
        }
      }
    }
  }

  /** Only the provider sees the variables of a resource's template. */
  private void checkVariables(boolean hasProvider) {
    for (RuleDefinition rule : rules.values()) {
      String key = rule.keyWithUndeclaredVariable();
      String decider = decidedAt.getOrDefault(rule.name(), Settings.PROVIDER);
      if (key != null && !(hasProvider && decider.equals(Settings.PROVIDER))) {
        throw settingsOf(rule.name())
            .fail(key, "path:NAME needs {NAME} in the path that the rule matches");
      }
    }
  }

  List<RuleDefinition> rules() {
    return List.copyOf(rules.values());
  }

  void refuseLongLimits() {
    rules.forEach((name, rule) -> LongLimits.refuse(rule, settingsOf(name)));
  }

  /** Each waiting rule's equal share of {@code max-waiting}. Fails if a queue exceeds the total. */
  int queueShare(int maxWaiting) {
    for (RuleDefinition rule : rules.values()) {
      if (rule.overload().queue() > maxWaiting) {
        throw settingsOf(rule.name())
            .fail("queue", "a queue cannot be longer than max-waiting, which is 64 unless given");
      }
    }
    long waiting = rules.values().stream().filter(rule -> rule.overload().waits()).count();
    return (int) Math.max(1, maxWaiting / Math.max(1, waiting));
  }

  Map<String, String> decidedAt() {
    return Map.copyOf(decidedAt);
  }

  Set<String> pinned() {
    return Set.copyOf(pinned);
  }

  private RuleSettings settingsOf(String name) {
    return settingsByRule.computeIfAbsent(name, RuleSettings::new);
  }

  private void addShared(Setting setting) {
    String key = setting.key();
    if (key.startsWith(SettingsTable.RULES)) {
      int dot = key.indexOf('.', SettingsTable.RULES.length());
      settingsOf(key.substring(SettingsTable.RULES.length(), dot))
          .put(key.substring(dot + 1), setting);
    } else if (SettingsTable.isRuleOnly(key)) {
      settingsOf(DEFAULT).putUnnamed(setting, UnnamedRule.TOP_LEVEL);
    }
  }

  private void addOwn(String frontEnd, List<Setting> parameters) {
    boolean isTaken = settingsByRule.containsKey(frontEnd);
    for (Setting setting : parameters) {
      if (SettingsTable.isRuleOnly(setting.key()) && !setting.isUnset()) {
        if (isTaken) {
          throw setting.fail(
              "this makes a rule named after the filter, and there is one of that name; rename either");
        }
        settingsOf(frontEnd).putUnnamed(setting, UnnamedRule.INIT_PARAMS);
        decidedAt.put(frontEnd, frontEnd);
      }
    }
  }

  private void claim(String frontEnd, List<Setting> parameters) {
    for (Setting setting : parameters) {
      if (setting.key().equals(SettingsTable.DECIDES.name()) && !setting.isUnset()) {
        setting.apply(s -> s.list().forEach(name -> claim(frontEnd, name)));
      }
    }
  }

  private void claim(String frontEnd, String name) {
    RuleDefinition rule = rules.get(name);
    if (rule == null) {
      throw InvalidValueException.suggesting(
          "there is no such rule", Spelling.closest(name, rules.keySet()));
    }
    if (List.of().equals(rule.match()) && !frontEnd.equals(Settings.PROVIDER)) {
      throw new IllegalArgumentException("a rule that matches none is never decided at a filter");
    }
    pinned.add(name);
    String other = decidedAt.put(name, frontEnd);
    if (other != null && !other.equals(frontEnd)) {
      throw new IllegalArgumentException(
          "a rule is decided in one place, and \"" + other + "\" has it too");
    }
  }

  private void checkHasRules(String frontEnd) {
    if (rules.keySet().stream()
        .noneMatch(name -> decidedAt.getOrDefault(name, frontEnd).equals(frontEnd))) {
      throw new SettingException(
          "filter \""
              + frontEnd
              + (rules.isEmpty()
                  ? "\" has no rules. Give it an init-param such as limit = 100/min, or write rules in weir.yaml."
                  : "\" has no rules, as all are decided at another. Give it one, or remove it."));
    }
  }
}
