package dev.weir.config;

import dev.weir.spi.ThrottledLog;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The rule that rule keys make outside any rule: at the top level, or as a filter's init-params.
 * They are easily taken for defaults of the other rules, which they are not.
 *
 * @param where reads like {@code at the top level}
 * @param settings by their keys within the rule
 */
record UnnamedRule(String where, Map<String, Setting> settings) {
  static final String TOP_LEVEL = "at the top level";
  static final String INIT_PARAMS = "as a filter's init-params";

  /** The settings that show that a rule is meant. Any other only changes what these do. */
  private static final Pattern OF_A_WHOLE_RULE =
      Pattern.compile(
          "(?is)(match|limit|messages|concurrency|concurrency-per-client|shed-above|breaker\\.[\\w-]+)=.*"
              + "|breaker=(on|true|yes)|ban=manual|mode=degrade");

  private static final List<String> LIKE_DEFAULTS = List.of("by", "except", "fallback", "mode");

  /** An error of the whole rule, which has no name that its author would know. */
  SettingException fail(String reason) {
    return first().fail(where + ", rule keys make a rule of their own, and " + reason);
  }

  /** Fails if the keys can only be meant for other rules, such as the named ones. */
  void checkIsWhole(List<RuleSettings> named) {
    if (settings.values().stream().anyMatch(s -> OF_A_WHOLE_RULE.matcher(line(s)).matches())) {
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

  /** Logs a key of a whole rule that its author may also expect of a named rule that lacks it. */
  void warnOfKeysNotShared(List<RuleSettings> named) {
    if (settings.containsKey("match")
        || settings.values().stream().anyMatch(s -> line(s).equalsIgnoreCase("mode=degrade"))) {
      return;
    }
    for (String key : LIKE_DEFAULTS) {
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

  private Setting first() {
    return settings.values().iterator().next();
  }

  private static String line(Setting setting) {
    return setting.key() + "=" + String.join(",", setting.read(Setting::list));
  }
}
