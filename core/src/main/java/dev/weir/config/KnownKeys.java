package dev.weir.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which keys there are, and what another was probably meant to be. */
final class KnownKeys {
  static final String RULES = "rules.";
  static final String DECIDES = "decides";

  private static final List<String> GLOBAL =
      List.of(
          "config",
          "store",
          "namespace",
          "secret",
          "store-timeout",
          RuleSettings.ON_STORE_FAILURE,
          "max-keys",
          "max-waiting",
          "trusted-proxies",
          "client-ip-header",
          "ipv6-prefix",
          "headers",
          "time-zone",
          "exempt",
          "cache-size",
          "cache-entry-size");

  /** Other limiters' words for our keys. */
  private static final Map<String, String> SYNONYMS =
      Map.ofEntries(
          Map.entry("rate", "limit"),
          Map.entry("key", "by"),
          Map.entry("path", "match"),
          Map.entry("url", "match"),
          Map.entry("exclude", "except"),
          Map.entry("weight", "cost"),
          Map.entry("proxies", "trusted-proxies"));

  private KnownKeys() {}

  static void check(Setting setting) {
    if (!isKnown(setting.key())) {
      throw unknown(setting);
    }
  }

  private static boolean isKnown(String key) {
    String own = withinRule(key);
    return GLOBAL.contains(key)
        || key.equals(DECIDES)
        || RuleSettings.isKey(own)
        || own.equals(RuleSettings.ON_STORE_FAILURE);
  }

  /** The key without any {@code rules.NAME.} before it. */
  private static String withinRule(String key) {
    return key.startsWith(RULES) ? key.substring(key.indexOf('.', RULES.length()) + 1) : key;
  }

  private static SettingException unknown(Setting setting) {
    String key = setting.key();
    String own = withinRule(key);
    if (own.equals("plans")) {
      return setting.fail(
          "plans holds each plan's name and its limits, indented below it, as pro: 100/s");
    }
    if (own.startsWith("breaker.")) {
      String meant = Spelling.closest(own, RuleSettings.KEYS);
      return setting.fail(
          "unknown setting; a breaker has failure-rate, minimum-calls, window, open-for, probes and slow-call",
          meant == null ? null : key.replace(own, meant));
    }
    if (key.matches("defaults?\\..*")) {
      return setting.fail(
          "rules have no defaults; put the key in each rule that needs it, or share keys with a YAML anchor and <<");
    }
    if (key.equals("rules")) {
      return setting.fail("rules holds named rules, each with its keys indented below its name");
    }
    String[] parts = key.split("\\.", -1);
    if (key.startsWith(RULES)) {
      return unknownInRule(setting, parts);
    }
    var all = new ArrayList<>(GLOBAL);
    all.addAll(RuleSettings.KEYS);
    all.add(DECIDES);
    return setting.fail(
        "unknown setting", parts.length == 1 ? guess(key, all) : guessNested(key, parts));
  }

  private static SettingException unknownInRule(Setting setting, String[] parts) {
    String last = parts[parts.length - 1];
    if (parts.length == 2) {
      return setting.fail(
          "a rule has a name and then keys",
          RuleSettings.KEYS.contains(last) ? RULES + "NAME." + last : setting.key() + ".limit");
    }
    if (parts.length > 3) {
      return setting.fail(
          RuleSettings.KEYS.contains(parts[2])
              ? parts[2] + " takes text such as header:NAME or file:PATH, with no keys below it"
              : "unknown setting; a rule's name has no dots, and all rules are indented alike");
    }
    if (GLOBAL.contains(last)) {
      return setting.fail("this is not a rule's key; it belongs at the top level", last);
    }
    String meant = guess(last, RuleSettings.KEYS);
    return setting.fail(
        "unknown setting; a rule has "
            + String.join(", ", RuleSettings.KEYS.stream().filter(k -> !k.contains(".")).toList()),
        meant == null ? null : RULES + parts[1] + "." + meant);
  }

  private static @Nullable String guess(String word, List<String> known) {
    String synonym = SYNONYMS.get(word);
    return synonym != null && known.contains(synonym) ? synonym : Spelling.closest(word, known);
  }

  private static @Nullable String guessNested(String key, String[] parts) {
    String rest = key.substring(parts[0].length() + 1);
    if (parts[0].equals("weir")) {
      return rest;
    }
    if (Spelling.closest(parts[0], List.of("rules")) != null) {
      return RULES + rest;
    }
    return parts.length == 2 && RuleSettings.KEYS.contains(rest)
        ? RULES + key
        : Spelling.closest(key.replace('.', '-'), GLOBAL);
  }
}
