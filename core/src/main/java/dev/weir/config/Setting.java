package dev.weir.config;

import dev.weir.config.SettingKey.Trait;
import dev.weir.rule.internal.InvalidValueException;
import dev.weir.spi.FrontEnd.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A key and its value as they were written, and where.
 *
 * @param items the items of a YAML list, or else the whole value as the only one
 */
public record Setting(String key, List<String> items, boolean isList, String place) {
  public Setting {
    key = key.strip();
    items = items.stream().map(item -> item.replaceAll("[\\h\\v]", " ").strip()).toList();
  }

  /** A setting from a parameter; {@code place} reads like {@code init-param of filter "weir"}. */
  public static Setting of(String key, String value, String place) {
    return new Setting(key, List.of(value), false, place);
  }

  public static List<Setting> of(List<Parameter> parameters) {
    return parameters.stream().map(p -> of(p.key(), p.value(), p.place())).toList();
  }

  boolean hasSameValue(Setting other) {
    return items.equals(other.items);
  }

  /** Whether both give the same keys the same values. */
  static boolean areSame(List<Setting> some, List<Setting> others) {
    return some.size() == others.size()
        && some.stream()
            .allMatch(s -> others.stream().anyMatch(o -> o.key.equals(s.key) && o.hasSameValue(s)));
  }

  /** Whether this is only placeholders with an empty default, and so counts as not given. */
  boolean isUnset() {
    if (items.stream().anyMatch(item -> item.matches("[ ,+]*+"))) {
      throw fail("it has no value");
    }
    return !items.isEmpty()
        && read(
            s -> s.items.stream().allMatch(item -> Placeholders.expand(item).matches("[ ,+]*+")));
  }

  /** The value of a scalar, with its placeholders expanded. */
  String text() {
    return Placeholders.expand(items.get(0)).strip();
  }

  /** The items of a list, with placeholders expanded. One placeholder may hold several items. */
  List<String> list() {
    return rawList().stream().flatMap(item -> expandList(item).stream()).toList();
  }

  /** The values as written. */
  List<String> rawList() {
    return isList ? items : Tokenizer.split(items.get(0), ',');
  }

  static List<String> expandList(String item) {
    return item.contains("${") ? Tokenizer.split(Placeholders.expand(item), ',') : List.of(item);
  }

  /** Runs a parser on this setting, and adds the place and the value to any error of it. */
  <T> T read(Function<Setting, T> parser) {
    try {
      return parser.apply(this);
    } catch (SettingException e) {
      throw e;
    } catch (IllegalArgumentException e) {
      throw fail(e);
    }
  }

  void apply(Consumer<Setting> action) {
    read(
        setting -> {
          action.accept(setting);
          return setting;
        });
  }

  SettingException fail(IllegalArgumentException error) {
    String meant = error instanceof InvalidValueException bad ? bad.meant() : null;
    return fail(
        String.valueOf(error.getMessage()),
        meant != null && mayShow(meant) ? Secrets.hide(meant) : null);
  }

  /** A suggestion could repeat a hidden part of the value, unless it is just a keyword. */
  private boolean mayShow(String meant) {
    return items.stream().noneMatch(item -> item.contains("${"))
        && (!shown().contains("***") || meant.matches("[A-Za-z-]+"));
  }

  SettingException fail(String reason) {
    return fail(reason, null);
  }

  SettingException fail(String reason, @Nullable String meant) {
    return new SettingException(
        "%s: %s: \"%s\": %s.%s"
            .formatted(place, Secrets.hide(key), shown(), reason, Spelling.didYouMean(meant)));
  }

  /** The value as written, less what may be a secret. */
  String shown() {
    var secretKeys = new ArrayList<>(SettingsTable.namesOf(Trait.SECRET));
    secretKeys.add("password"); // no key of Weir's, but one that is often tried
    boolean isSecret =
        Spelling.closest(key.substring(key.lastIndexOf('.') + 1), secretKeys) != null;
    return isSecret ? "***" : Secrets.hide(isList ? items.toString() : items.get(0));
  }

  /** Leaves the value out, as it may be a secret. */
  @Override
  public String toString() {
    return place + ": " + Secrets.hide(key);
  }
}
