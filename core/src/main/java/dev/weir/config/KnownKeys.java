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
          RuleText.ON_STORE_FAILURE,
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
      Map.of(
          "rate",
          "limit",
          "key",
          "by",
          "path",
          "match",
          "url",
          "match",
          "exclude",
          "except",
          "weight",
          "cost",
          "proxies",
          "trusted-proxies");

  private KnownKeys() {}

  static void check(Setting setting) {
    String key = setting.key();
    if (GLOBAL.contains(key) || RuleText.isKey(key) || key.equals(DECIDES)) {
      return;
    }
    if (key.matches("(rules\\.[^.]+\\.)?plans")) {
      throw setting.fail(
          "plans holds each plan's name and its limits, indented below it, as pro: 100/s");
    }
    String[] parts = key.split("\\.", -1);
    String last = parts[parts.length - 1];
    if (parts.length == 1) {
      var all = new ArrayList<>(GLOBAL);
      all.addAll(RuleText.KEYS);
      all.add(DECIDES);
      throw key.equals("rules")
          ? setting.fail("rules holds named rules, each with its keys indented below its name")
          : setting.fail("unknown setting", guess(key, all));
    }
    String ruleKey =
        key.startsWith(RULES) && parts.length > 2
            ? key.substring(key.indexOf('.', RULES.length()) + 1)
            : key;
    if (ruleKey.startsWith(PolicyText.PLANS) && RuleText.isKey(ruleKey)) {
      return;
    }
    if (ruleKey.startsWith("breaker.")) {
      if (RuleText.KEYS.contains(ruleKey)) {
        return;
      }
      String meant = Spelling.closest(ruleKey, RuleText.KEYS);
      throw setting.fail(
          "unknown setting; a breaker has failure-rate, minimum-calls, window, open-for, probes and slow-call",
          meant == null ? null : key.replace(ruleKey, meant));
    }
    if (!key.startsWith(RULES)) {
      throw setting.fail("unknown setting", guessNested(key, parts));
    }
    if (parts.length == 2) {
      throw setting.fail(
          "a rule has a name and then keys",
          RuleText.KEYS.contains(last) ? RULES + "NAME." + last : key + ".limit");
    }
    if (parts.length > 3) {
      throw setting.fail(
          RuleText.KEYS.contains(parts[2])
              ? parts[2] + " takes text such as header:NAME or file:PATH, with no keys below it"
              : "unknown setting; a rule's name has no dots, and all rules are indented alike");
    }
    if (last.equals(RuleText.ON_STORE_FAILURE)) {
      return;
    }
    if (GLOBAL.contains(last)) {
      throw setting.fail("this is not a rule's key; it belongs at the top level", last);
    }
    if (!RuleText.KEYS.contains(last)) {
      String meant = guess(last, RuleText.KEYS);
      throw setting.fail(
          "unknown setting; a rule has "
              + String.join(", ", RuleText.KEYS.stream().filter(k -> !k.contains(".")).toList()),
          meant == null ? null : RULES + parts[1] + "." + meant);
    }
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
    return parts.length == 2 && RuleText.KEYS.contains(rest)
        ? RULES + key
        : Spelling.closest(key.replace('.', '-'), GLOBAL);
  }
}
