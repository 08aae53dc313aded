package dev.weir.config;

import dev.weir.config.SettingKey.Trait;
import dev.weir.spi.ThrottledLog;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;

/**
 * Rule keys that stand outside any named rule: at the top level, or as a filter's init-params. They
 * make a rule of their own. Users often take them for defaults of the other rules, and this class
 * tells them otherwise.
 *
 * @param where reads like {@code at the top level}
 * @param settings by their keys within the rule
 */
record UnnamedRule(String where, Map<String, Setting> settings) {
  static final String TOP_LEVEL = "at the top level";
  static final String INIT_PARAMS = "as a filter's init-params";

  /** Settings that make a rule only with these values; see {@link Trait#MAKES_A_RULE}. */
  private static final String VALUES_THAT_MAKE_A_RULE =
      "(?i)breaker=(on|true|yes)|ban=manual|mode=degrade";

  /** An error about the whole rule. It names the first key, as the user gave the rule no name. */
  SettingException fail(String reason) {
    return first().fail(where + ", rule keys make a rule of their own, and " + reason);
  }

  /** Fails if the keys can only be meant for other rules, such as the named ones. */
  void checkIsWhole(List<RuleSettings> named) {
    if (settings.values().stream().anyMatch(UnnamedRule::makesARule)) {
      return;
    }
    String key = first().key();
    throw first()
        .fail(
            where
                + ", this is no default for other rules. Put it in each rule that needs it"
                + (named.isEmpty() ? "" : ", as " + named.get(0).fullKey(key))
                + (key.equals("except") ? ", or write exempt, which holds for all rules" : "")
                + ". If it is meant as a rule of its own, add match: /*");
  }

  /** Warns of a key that a named rule lacks, and that the user may expect it to inherit. */
  void warnOfKeysNotShared(List<RuleSettings> named) {
    if (settings.containsKey("match")
        || settings.values().stream().anyMatch(s -> line(s).equalsIgnoreCase("mode=degrade"))) {
      return;
    }
    for (String key : SettingsTable.namesOf(Trait.LOOKS_LIKE_A_DEFAULT)) {
      Setting setting = settings.get(key);
      RuleSettings without = named.stream().filter(rule -> !rule.has(key)).findFirst().orElse(null);
      if (setting != null && without != null) {
        String advice =
            "%s, this holds only for the rule that those keys make. Give other rules their own, as %s, or add match: /* to say that this is meant"
                .formatted(where, without.fullKey(key));
        ThrottledLog.LOG.log(Level.WARNING, "Weir: " + setting.fail(advice).getMessage());
      }
    }
  }

  private static boolean makesARule(Setting setting) {
    return line(setting).matches(VALUES_THAT_MAKE_A_RULE)
        || SettingsTable.namesOf(Trait.MAKES_A_RULE).contains(setting.key());
  }

  private Setting first() {
    return settings.values().iterator().next();
  }

  private static String line(Setting setting) {
    return setting.key() + "=" + String.join(",", setting.read(Setting::list));
  }
}
