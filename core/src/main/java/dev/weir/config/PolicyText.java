package dev.weir.config;

import dev.weir.rule.Limit;
import dev.weir.rule.Rule;
import dev.weir.rule.internal.BanSettings;
import dev.weir.rule.internal.InvalidValueException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;

/** Reads one rule's keys for plans, counted statuses and bans into the typed builder. */
final class PolicyText {
  static final List<String> KEYS = List.of("plan", "count", "ban", "ban-after", "messages");

  /** Each plan's name follows this. */
  static final String PLANS = "plans.";

  private PolicyText() {}

  static Rule.Builder apply(String key, Setting setting, Rule.Builder rule, Resources resources) {
    return switch (key) {
      case "plan" -> plan(setting.text(), rule, resources);
      case "count" -> rule.count(statuses(setting.list()));
      case "ban" -> rule.ban(lengths(setting.list()));
      case "ban-after" -> rule.banAfter((int) AmountParser.number(setting.text(), 1, 1_000_000));
      case "messages" -> rule.messages(LimitParser.parse(setting.list()));
      default ->
          rule.plans(Tokenizer.asTyped(key.substring(PLANS.length())), limits(setting.list()));
    };
  }

  /** Limits, or none for {@code unlimited}. */
  static Limit[] limits(List<String> items) {
    if (items.stream().noneMatch(item -> item.equalsIgnoreCase("unlimited"))) {
      return LimitParser.parse(items);
    }
    if (items.size() > 1) {
      throw new IllegalArgumentException("unlimited stands alone");
    }
    return new Limit[0];
  }

  private static Rule.Builder plan(String text, Rule.Builder rule, Resources resources) {
    return text.equalsIgnoreCase("role")
        ? rule.planByRole()
        : rule.plan(SourceParser.parse(text, resources));
  }

  private static IntPredicate statuses(List<String> items) {
    var statuses = new BitSet();
    for (String item : items.stream().flatMap(i -> Tokenizer.split(i, ' ').stream()).toList()) {
      if (item.matches("(?i)[1-5]xx")) {
        int first = 100 * (item.charAt(0) - '0');
        statuses.set(first, first + 100);
      } else if (item.matches("[1-5]\\d\\d")) {
        statuses.set(Integer.parseInt(item));
      } else if (!item.equalsIgnoreCase("marked")) {
        throw InvalidValueException.meaning(
            "expected statuses such as 401 or 2xx, or marked for only what the application marks",
            Spelling.closest(item, List.of("marked")));
      }
    }
    return status -> status > 0 && statuses.get(status);
  }

  private static Duration[] lengths(List<String> items) {
    if (items.size() == 1 && items.get(0).equalsIgnoreCase("manual")) {
      return new Duration[0];
    }
    return items.stream()
        .map(item -> AmountParser.duration(item, BanSettings.LONGEST))
        .toArray(Duration[]::new);
  }
}
