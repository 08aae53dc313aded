package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;

import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * One entry of the {@link SettingsTable}.
 *
 * @param synonyms other rate limiters' names for this key, for which it is suggested
 * @param parser throws an {@link IllegalArgumentException} with the reason, but not the value
 */
record SettingKey<T>(
    String name,
    String description,
    Set<Trait> traits,
    List<String> synonyms,
    Shape shape,
    Function<SettingValue, T> parser) {

  enum Trait {
    /** A reload does not apply a change, since the store is open already. */
    NEEDS_RESTART,
    /** No error shows the value. */
    SECRET,
    /** An operator may override it while the application runs. */
    OVERRIDABLE,
    /** Outside any named rule, it shows that a rule is meant, and not a default for the others. */
    MAKES_A_RULE,
    /** Outside any named rule, it is often taken for a default, so that is worth a warning. */
    LOOKS_LIKE_A_DEFAULT
  }

  enum Kind {
    SCALAR,
    /** A YAML list, or items with commas between them. */
    LIST,
    /** A list under each of some names that the user chooses, as {@code plans.pro}. */
    MAP
  }

  /**
   * What a value looks like.
   *
   * @param choices all the words that it may hold; empty if it is free text
   */
  record Shape(Kind kind, String example, List<String> choices) {
    static Shape scalar(String example) {
      return new Shape(Kind.SCALAR, example, List.of());
    }

    static Shape list(String example) {
      return new Shape(Kind.LIST, example, List.of());
    }

    static Shape map(String example) {
      return new Shape(Kind.MAP, example, List.of());
    }

    static Shape oneOf(String... choices) {
      return new Shape(Kind.SCALAR, choices[0], List.of(choices));
    }

    static Shape listOf(String... choices) {
      return new Shape(Kind.LIST, choices[0], List.of(choices));
    }
  }

  boolean is(Trait trait) {
    return traits.contains(trait);
  }

  /** Whether this is the entry for a key, which is given without any {@code rules.NAME.}. */
  boolean covers(String key) {
    return shape.kind == Kind.MAP
        ? key.startsWith(name + ".") && key.length() > name.length() + 1
        : key.equals(name);
  }

  /** Parses a setting whose key, without any {@code rules.NAME.}, is the one given. */
  T parse(String key, Setting setting, Resources resources) {
    return setting.read(
        given -> {
          forbid(
              shape.kind == Kind.SCALAR && given.items().size() != 1,
              "this takes one value, not a list");
          return parser.apply(new SettingValue(key, given, shape.choices, resources));
        });
  }
}
