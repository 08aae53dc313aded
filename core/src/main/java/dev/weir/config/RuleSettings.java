package dev.weir.config;

import dev.weir.rule.Condition;
import dev.weir.rule.Limit;
import dev.weir.rule.Mode;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.Rule;
import dev.weir.rule.internal.InvalidValueException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings of one rule, which it reads into the typed builder. */
final class RuleSettings {
  static final List<String> KEYS =
      Stream.of(
              List.of(
                  "match",
                  "except",
                  "by",
                  "limit",
                  "cost",
                  "fallback",
                  "max-stale",
                  "cache-ignore",
                  "mode"),
              PolicyText.KEYS,
              OverloadText.KEYS)
          .flatMap(List::stream)
          .toList();

  /** A rule key that, at the top level, is the default for all rules and makes none. */
  static final String ON_STORE_FAILURE = "on-store-failure";

  private static final List<String> MODES = List.of("enforce", "shadow", "off", "degrade");

  private final String name;
  private final Map<String, Setting> settings = new LinkedHashMap<>();
  private Consumer<Rule.Builder> typed = rule -> {};
  private final OverloadText overload = new OverloadText();
  private boolean isTyped;
  private String hint = "";

  /** Where its keys stand outside any rule, if some do. It then matches all unless it says so. */
  private @Nullable String outside;

  RuleSettings(String name) {
    this.name = name;
  }

  static boolean isKey(String key) {
    return KEYS.contains(key)
        || (key.startsWith(PolicyText.PLANS) && !key.equals(PolicyText.PLANS));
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
    outside = where;
  }

  /** Null if anyone has written the rule's name. */
  @Nullable UnnamedRule unnamed() {
    boolean isNamed =
        isTyped || settings.values().stream().anyMatch(s -> s.key().startsWith(KnownKeys.RULES));
    return outside == null || isNamed ? null : new UnnamedRule(outside, settings);
  }

  /** Whether the rule is text alone, and all of that below its name. */
  boolean isNamedText() {
    return outside == null && !isTyped;
  }

  boolean has(String key) {
    return settings.containsKey(key);
  }

  String fullKey(String key) {
    return KnownKeys.RULES + name + "." + key;
  }

  /** Adds a sentence to any complaint that the rule lacks a key. */
  void hint(String sentence) {
    hint = ". " + sentence;
  }

  /** Adds what Java code says of the rule, which wins over text. */
  void then(Consumer<Rule.Builder> more) {
    typed = typed.andThen(more);
    isTyped = true;
  }

  Rule build(Resources resources, boolean isForRequests) {
    try {
      var builder = new Rule.Builder(name);
      if (outside != null) {
        builder.match(Condition.always());
      }
      settings.forEach((key, setting) -> setting.read(s -> apply(key, s, builder, resources)));
      typed.accept(builder);
      Rule rule = builder.build();
      if (isForRequests && rule.match() == null) {
        throw new IllegalArgumentException(
            "it needs a match: /* for every request, or none for annotations and Java calls only");
      }
      return rule;
    } catch (IllegalArgumentException e) {
      throw placed(e);
    }
  }

  void checkVariables(Rule rule) {
    try {
      rule.checkVariables();
    } catch (IllegalArgumentException e) {
      throw placed(e);
    }
  }

  private SettingException placed(IllegalArgumentException complaint) {
    if (complaint instanceof SettingException placed) {
      return placed;
    }
    Setting culprit =
        complaint instanceof InvalidValueException bad ? settings.get(bad.key()) : null;
    return culprit != null ? culprit.fail(complaint) : fail(complaint.getMessage() + hint);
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

  private Rule.Builder apply(String key, Setting setting, Rule.Builder rule, Resources resources) {
    return switch (key) {
      case "match" -> rule.match(ConditionParser.parse(setting, resources));
      case "except" -> rule.except(ConditionParser.parse(setting, resources));
      case "by" -> rule.by(SourceParser.parseJoined(setting.list(), resources));
      case "limit" -> rule.limit(PolicyText.limits(setting.list()));
      case "cost" -> cost(setting.text(), rule);
      case "fallback" -> rule.fallback(FallbackParser.parse(setting.list(), resources));
      case "max-stale" ->
          rule.maxStale(AmountParser.duration(setting.text(), Duration.ofDays(366)));
      case "cache-ignore" -> rule.cacheIgnore(setting.list().toArray(String[]::new));
      case "mode" -> rule.mode(mode(setting));
      case ON_STORE_FAILURE -> rule.onStoreFailure(onStoreFailure(setting));
      default ->
          OverloadText.KEYS.contains(key)
              ? overload.apply(key, setting.text(), rule)
              : PolicyText.apply(key, setting, rule, resources);
    };
  }

  static Mode mode(Setting setting) {
    return Mode.valueOf(Spelling.oneOf(setting.text(), MODES).toUpperCase(Locale.ROOT));
  }

  static OnStoreFailure onStoreFailure(Setting setting) {
    String[] words = setting.text().split(" +", 2);
    String action = Spelling.oneOf(words[0], List.of("local", "allow", "deny"));
    if (words.length == 2 && !action.equals("local")) {
      throw new IllegalArgumentException("only local takes a share, as local 33%");
    }
    return switch (action) {
      case "allow" -> OnStoreFailure.allow();
      case "deny" -> OnStoreFailure.deny();
      default -> OnStoreFailure.local(words.length == 2 ? AmountParser.percent(words[1]) : 100);
    };
  }

  private static Rule.Builder cost(String text, Rule.Builder rule) {
    if (text.matches("(?i)attribute *: *\\S+")) {
      return rule.costFromAttribute(text.substring(text.indexOf(':') + 1).strip());
    }
    if (!text.matches("[\\d_]+")) {
      throw new IllegalArgumentException("a cost is a whole number, or attribute:NAME");
    }
    return rule.cost(AmountParser.number(text, 0, Limit.MAX_COUNT));
  }
}
