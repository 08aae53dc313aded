package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;

import dev.weir.rule.Condition;
import dev.weir.rule.Rule;
import dev.weir.rule.internal.InvalidValueException;
import dev.weir.rule.internal.RuleDefinition;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Collects the settings of one rule, builds the rule, and tells where a mistake in it was made. */
final class RuleSettings {
  private final String name;
  private final Map<String, Setting> settings = new LinkedHashMap<>();
  private Consumer<Rule.Builder> typed = rule -> {};
  private boolean isTyped;
  private String hint = "";

  /** Where its keys stand, if some are outside any named rule. Its match then defaults to all. */
  private @Nullable String unnamedPlace;

  RuleSettings(String name) {
    this.name = name;
  }

  void put(String key, Setting setting) {
    Setting earlier = settings.put(key, setting);
    if (earlier != null) {
      throw setting.fail("duplicate key: " + earlier.place() + " gives it as " + earlier.key());
    }
  }

  /** Adds a key that stands outside any rule, as {@code where} says. */
  void putUnnamed(Setting setting, String where) {
    put(setting.key(), setting);
    unnamedPlace = where;
  }

  /** Null if the user has given the rule its name, in a key or in Java. */
  @Nullable UnnamedRule unnamed() {
    boolean isNamed =
        isTyped
            || settings.values().stream().anyMatch(s -> s.key().startsWith(SettingsTable.RULES));
    return unnamedPlace == null || isNamed ? null : new UnnamedRule(unnamedPlace, settings);
  }

  /** Whether all of the rule is given by keys that begin with {@code rules.NAME}. */
  boolean hasOnlyNamedKeys() {
    return unnamedPlace == null && !isTyped;
  }

  boolean has(String key) {
    return settings.containsKey(key);
  }

  String fullKey(String key) {
    return SettingsTable.RULES + name + "." + key;
  }

  /** Adds a sentence to any error that no single key is to blame for. */
  void hint(String sentence) {
    hint = ". " + sentence;
  }

  /** Adds calls of the typed builder, which win over settings in text. */
  void addTyped(Consumer<Rule.Builder> more) {
    typed = typed.andThen(more);
    isTyped = true;
  }

  RuleDefinition build(Resources resources, boolean isForRequests) {
    try {
      var builder = new Rule.Builder(name);
      if (unnamedPlace != null) {
        builder.match(Condition.always());
      }
      var draft = new RuleDraft(builder, resources);
      settings.forEach((key, setting) -> draft.set(Tokenizer.normalize(key), setting));
      typed.accept(builder);
      RuleDefinition rule = RuleDefinition.of(builder);
      forbid(
          isForRequests && rule.match() == null,
          "it needs a match: /* for every request, or none for annotations and Java calls only");
      return rule;
    } catch (SettingException e) {
      throw e; // It names its place already.
    } catch (IllegalArgumentException e) {
      Setting culprit = e instanceof InvalidValueException bad ? settings.get(bad.key()) : null;
      throw culprit != null ? culprit.fail(e) : fail(e.getMessage() + hint);
    }
  }

  SettingException fail(String key, String reason) {
    Setting culprit = settings.get(key);
    return culprit == null ? fail(reason) : culprit.fail(reason);
  }

  /** Where this key is given, or else the rule. */
  String place(String key) {
    Setting setting = settings.get(key);
    return setting != null ? setting.place() : place();
  }

  private String place() {
    return settings.values().stream().findFirst().map(Setting::place).orElse("Weir.builder()");
  }

  SettingException fail(String reason) {
    UnnamedRule unnamed = unnamed();
    return unnamed != null
        ? unnamed.fail(reason)
        : new SettingException(place() + ": rule \"" + name + "\": " + reason + ".");
  }
}
