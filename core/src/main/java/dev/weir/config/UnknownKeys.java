package dev.weir.config;

import static dev.weir.config.SettingsTable.RULES;

import dev.weir.config.SettingKey.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses a key that the {@link SettingsTable} lacks, and guesses which one was meant. */
final class UnknownKeys {
  /** The keys that may be suggested at the top level. */
  private static final List<String> ALL =
      SettingsTable.all()
          .filter(key -> key.shape().kind() != Kind.MAP)
          .map(SettingKey::name)
          .toList();

  private static final List<String> OF_RULE =
      ALL.stream().filter(SettingsTable::isRuleOnly).toList();

  /** Without {@code decides}, which is said of one front end. */
  private static final List<String> OF_APPLICATION =
      ALL.stream()
          .filter(SettingsTable::isApplicationKey)
          .filter(key -> !key.equals(SettingsTable.DECIDES.name()))
          .toList();

  private UnknownKeys() {}

  static void check(Setting setting) {
    String key = setting.key();
    if (!SettingsTable.isApplicationKey(key) && SettingsTable.ruleKey(withinRule(key)) == null) {
      throw unknown(setting);
    }
  }

  /** The key without any {@code rules.NAME.} before it. */
  private static String withinRule(String key) {
    return key.startsWith(RULES) ? key.substring(key.indexOf('.', RULES.length()) + 1) : key;
  }

  private static SettingException unknown(Setting setting) {
    String key = setting.key();
    String ruleKey = withinRule(key);
    if (ruleKey.equals("plans")) {
      return setting.fail(
          "plans holds each plan's name and its limits, indented below it, as pro: 100/s");
    }
    if (ruleKey.startsWith("breaker.")) {
      String meant = Spelling.closest(ruleKey, OF_RULE);
      List<String> keys = OF_RULE.stream().filter(k -> k.startsWith("breaker.")).toList();
      String names = String.join(", ", keys).replace("breaker.", "");
      return setting.fail(
          "unknown setting; a breaker has " + names.replaceFirst(",(?=[^,]*$)", " and"),
          meant == null ? null : key.replace(ruleKey, meant));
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
    return setting.fail(
        "unknown setting", parts.length == 1 ? guess(key, ALL) : guessNested(key, parts));
  }

  private static SettingException unknownInRule(Setting setting, String[] parts) {
    String last = parts[parts.length - 1];
    if (parts.length == 2) {
      return setting.fail(
          "a rule has a name and then keys",
          OF_RULE.contains(last) ? RULES + "NAME." + last : setting.key() + ".limit");
    }
    if (parts.length > 3) {
      return setting.fail(
          OF_RULE.contains(parts[2])
              ? parts[2] + " takes text such as header:NAME or file:PATH, with no keys below it"
              : "unknown setting; a rule's name has no dots, and all rules are indented alike");
    }
    if (OF_APPLICATION.contains(last)) {
      return setting.fail("this is not a rule's key; it belongs at the top level", last);
    }
    String meant = guess(last, OF_RULE);
    return setting.fail(
        "unknown setting; a rule has "
            + String.join(", ", OF_RULE.stream().filter(k -> !k.contains(".")).toList()),
        meant == null ? null : RULES + parts[1] + "." + meant);
  }

  private static @Nullable String guess(String word, List<String> known) {
    return SettingsTable.all()
        .filter(key -> key.synonyms().contains(word) && known.contains(key.name()))
        .map(SettingKey::name)
        .findFirst()
        .orElse(Spelling.closest(word, known));
  }

  private static @Nullable String guessNested(String key, String[] parts) {
    String rest = key.substring(parts[0].length() + 1);
    if (parts[0].equals("weir")) {
      return rest;
    }
    if (Spelling.closest(parts[0], List.of("rules")) != null) {
      return RULES + rest;
    }
    return parts.length == 2 && OF_RULE.contains(rest)
        ? RULES + key
        : Spelling.closest(key.replace('.', '-'), OF_APPLICATION);
  }
}
