package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;
import static dev.weir.rule.internal.Preconditions.require;

import dev.weir.address.AddressRange;
import dev.weir.http.DegradationResponder;
import dev.weir.rule.Condition;
import dev.weir.rule.HeaderStyle;
import dev.weir.rule.Limit;
import dev.weir.rule.Mode;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.Source;
import dev.weir.rule.internal.BanSettings;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.InvalidValueException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * A setting's value, with a method for each form that the {@link SettingsTable} asks for. Each
 * throws an {@link IllegalArgumentException} if the value does not have that form.
 *
 * @param key without any {@code rules.NAME.}
 * @param choices the words that the key's entry allows
 */
record SettingValue(String key, Setting setting, List<String> choices, Resources resources) {
  String text() {
    return setting.text();
  }

  List<String> list() {
    return setting.list();
  }

  String[] array() {
    return list().toArray(String[]::new);
  }

  /** The items of a list that may also have spaces between them. */
  private List<String> words() {
    return list().stream().flatMap(item -> Tokenizer.split(item, ' ').stream()).toList();
  }

  /** The {@code pro} of {@code plans.pro}. */
  String mapKey() {
    return key.substring(key.indexOf('.') + 1);
  }

  int number(int most) {
    return (int) AmountParser.number(text(), 1, most);
  }

  /** A number from 1 to a million. */
  int count() {
    return number(1_000_000);
  }

  int percent() {
    return AmountParser.percent(text());
  }

  long bytes(long least, long most) {
    return AmountParser.bytes(text(), least, most);
  }

  long bytesPerSecond() {
    return AmountParser.bytesPerSecond(text());
  }

  Duration duration(Duration longest) {
    return AmountParser.duration(text(), longest);
  }

  Duration durationOrZero(Duration longest) {
    return text().matches("0 *\\p{L}*") ? Duration.ZERO : duration(longest);
  }

  Duration durationOrOff(Duration longest) {
    return text().equalsIgnoreCase("off") ? Duration.ZERO : duration(longest);
  }

  Condition[] conditions() {
    return ConditionParser.parse(setting, resources);
  }

  List<CompiledCondition> exemptions() {
    List<CompiledCondition> conditions = CompiledCondition.listOf(conditions());
    forbid(
        conditions.stream().anyMatch(CompiledCondition::hasUndeclaredVariable),
        "path:NAME needs {NAME} in the same condition's path");
    return conditions;
  }

  Source[] joinedSources() {
    return SourceParser.parseJoined(list(), resources);
  }

  DegradationResponder[] steps() {
    return FallbackParser.parse(list(), resources);
  }

  /** Limits, or none for {@code unlimited}. */
  Limit[] limits() {
    if (list().stream().noneMatch(item -> item.equalsIgnoreCase("unlimited"))) {
      return LimitParser.parse(list());
    }
    require(list().size() == 1, "unlimited stands alone");
    return new Limit[0];
  }

  Mode mode() {
    return Mode.valueOf(constantName(text()));
  }

  Set<HeaderStyle> headerStyles() {
    Set<HeaderStyle> styles = EnumSet.noneOf(HeaderStyle.class);
    for (String word : list()) {
      if (word.equalsIgnoreCase("none")) {
        require(list().size() == 1, "none stands alone");
      } else {
        styles.add(HeaderStyle.valueOf(constantName(word)));
      }
    }
    return styles;
  }

  /** The name of the enum constant for one of the choices. */
  private String constantName(String word) {
    return Spelling.oneOf(word, choices).toUpperCase(Locale.ROOT).replace('-', '_');
  }

  OnStoreFailure onStoreFailure() {
    String[] words = text().split(" +", 2);
    String action = Spelling.oneOf(words[0], List.of("local", "allow", "deny"));
    forbid(words.length == 2 && !action.equals("local"), "only local takes a share, as local 33%");
    return switch (action) {
      case "allow" -> OnStoreFailure.allow();
      case "deny" -> OnStoreFailure.deny();
      default -> OnStoreFailure.local(words.length == 2 ? AmountParser.percent(words[1]) : 100);
    };
  }

  IntPredicate statuses() {
    var statuses = new BitSet();
    for (String word : words()) {
      if (word.matches("(?i)[1-5]xx")) {
        int first = 100 * (word.charAt(0) - '0');
        statuses.set(first, first + 100);
      } else if (word.matches("[1-5]\\d\\d")) {
        statuses.set(Integer.parseInt(word));
      } else if (!word.equalsIgnoreCase("marked")) {
        throw InvalidValueException.suggesting(
            "expected statuses such as 401 or 2xx, or marked for only what the application marks",
            Spelling.closest(word, List.of("marked")));
      }
    }
    return status -> status > 0 && statuses.get(status);
  }

  /** Durations, or none for {@code manual}. */
  Duration[] banLengths() {
    if (list().size() == 1 && list().get(0).equalsIgnoreCase("manual")) {
      return new Duration[0];
    }
    return list().stream()
        .map(item -> AmountParser.duration(item, BanSettings.LONGEST))
        .toArray(Duration[]::new);
  }

  boolean isBreakerOn() {
    require(
        text().matches("(?i)on|true|yes|off|false|no"),
        "expected on or off, or keys such as failure-rate indented below it");
    return text().matches("(?i)on|true|yes");
  }

  int cpuPercent() {
    String text = text();
    if (!text.toLowerCase(Locale.ROOT).startsWith("cpu")) {
      throw InvalidValueException.suggesting(
          "expected a load, as cpu 80%",
          text.matches("\\d+%?") ? "cpu " + text.replace("%", "") + "%" : null);
    }
    return AmountParser.percent(text.substring("cpu".length()).strip());
  }

  List<AddressRange> ranges() {
    return words().equals(List.of("none"))
        ? List.of()
        : words().stream().flatMap(word -> AddressRange.parse(word).stream()).toList();
  }

  int prefixLength() {
    return (int) AmountParser.number(text().replaceFirst("^/", ""), 1, 128);
  }

  String headerName() {
    require(text().matches("[\\w-]+"), "expected the name of one header, such as X-Real-IP");
    return text();
  }

  ZoneId zone() {
    try {
      return ZoneId.of(text());
    } catch (DateTimeException e) {
      throw InvalidValueException.suggesting(
          "expected a time zone such as Europe/Berlin, UTC or +02:00",
          Spelling.closest(text(), ZoneId.getAvailableZoneIds()));
    }
  }

  String namespace() {
    require(
        text().matches("[\\w.-]{1,64}"), "a namespace is up to 64 of a-z, A-Z, 0-9, _, . and -");
    return text();
  }

  /** Refuses what was surely meant as a switch or a variable, and would be easy to guess. */
  String secret() {
    forbid(
        text().matches("(?i)false|off|no|null|~|true|on|yes"),
        "this would be the secret itself. Give a random text, or none to do without");
    forbid(
        text().matches("\\$[A-Z][A-Z\\d]*(_[A-Z\\d]+)*|\\$\\(\\w+\\)|%\\w+%|\\{\\{.*}}"),
        "this would be the secret itself. A variable is written ${NAME}");
    return text();
  }
}
