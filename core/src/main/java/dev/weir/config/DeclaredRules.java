package dev.weir.config;

import dev.weir.rate.Keys;
import dev.weir.rule.Rule;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Parses the rules that annotations declare, which are added while Weir is running. */
public final class DeclaredRules {
  private static final int LONGEST_NAME = 160;

  private final Resources resources;
  private final Map<String, List<Setting>> declared = new HashMap<>();

  public DeclaredRules(Resources resources) {
    this.resources = resources;
  }

  /** A rule that matches no request by itself. One name always has the same settings. */
  public RuleDefinition read(String name, List<Setting> settings, boolean isStoreChosen) {
    var given =
        new RuleSettings(
            name.length() <= LONGEST_NAME
                ? name
                : name.substring(0, LONGEST_NAME) + "-" + Keys.hash(name));
    settings.forEach(setting -> given.put(setting.key(), setting));
    if (name.contains(".")) {
      throw given.fail("a rule's name has no dots");
    }
    given.addTyped(Rule.Builder::match); // no condition, so match: none
    RuleDefinition rule = given.build(resources, true);
    if (!isStoreChosen) {
      LongLimits.refuse(rule, given);
    }
    List<Setting> earlier = declared.putIfAbsent(name, settings);
    if (earlier != null && !Setting.areSame(earlier, settings)) {
      throw given.fail(earlier.get(0).place() + " gives a rule of this name other settings");
    }
    return rule;
  }

  /** Fails unless these are rules of the settings that the provider may decide. */
  public static void checkNames(List<String> names, String place, Settings settings) {
    if (names.isEmpty()) {
      throw new SettingException(place + ": it names no rule.");
    }
    List<String> known = settings.rules().stream().map(RuleDefinition::name).toList();
    for (String name : names) {
      if (!known.contains(name)) {
        throw new SettingException(
            "%s: there is no rule \"%s\".%s"
                .formatted(place, name, Spelling.suggestClosest(name, known)));
      }
      String decider = settings.decidedAt().getOrDefault(name, Settings.PROVIDER);
      if (!decider.equals(Settings.PROVIDER)) {
        throw new SettingException(
            "%s: rule \"%s\" is decided at the filter \"%s\", which cannot see annotations."
                .formatted(place, name, decider));
      }
    }
  }
}
