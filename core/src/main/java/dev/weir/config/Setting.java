package dev.weir.config;

import dev.weir.rule.internal.InvalidValueException;
import dev.weir.spi.FrontEnd.Parameter;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A key and its value as they were written, and where. */
public final class Setting {
  private final String key;
  private final List<String> items;
  private final boolean isList;
  private final String place;

  Setting(String key, List<String> items, boolean isList, String place) {
    this.key = key.strip();
    this.items = items.stream().map(item -> item.replaceAll("[\\h\\v]", " ").strip()).toList();
    this.isList = isList;
    this.place = place;
  }

  /** A setting from a parameter; {@code place} reads like {@code init-param of filter "weir"}. */
  public static Setting of(String key, String value, String place) {
    return new Setting(key, List.of(value), false, place);
  }

  public static List<Setting> of(List<Parameter> parameters) {
    return parameters.stream().map(p -> of(p.key(), p.value(), p.place())).toList();
  }

  String key() {
    return key;
  }

  String place() {
    return place;
  }

  List<String> items() {
    return items;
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

  /** Whether this is only placeholders with an empty default, and so as if not given. */
  boolean isVoid() {
    if (items.stream().anyMatch(item -> item.matches("[ ,+]*+"))) {
      throw fail("it has no value");
    }
    return !items.isEmpty()
        && read(
            s -> s.items.stream().allMatch(item -> Placeholders.expand(item).matches("[ ,+]*+")));
  }

  /** The one value, expanded. */
  String text() {
    if (items.size() != 1) {
      throw new IllegalArgumentException("this takes one value, not a list");
    }
    return Placeholders.expand(items.get(0)).strip();
  }

  /** The values, expanded. A placeholder may hold several. */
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

  /** Runs a reader of this setting, and gives its complaint this setting's place and value. */
  <T> T read(Function<Setting, T> reader) {
    try {
      return reader.apply(this);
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

  SettingException fail(IllegalArgumentException complaint) {
    String meant = complaint instanceof InvalidValueException bad ? bad.meant() : null;
    return fail(
        String.valueOf(complaint.getMessage()),
        meant != null && mayShow(meant) ? Secrets.hide(meant) : null);
  }

  /**
   * A guess may be made from the part of the value that is hidden, unless it is one of our words.
   */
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
            .formatted(place, Secrets.hide(key), shown(), reason, Spelling.ask(meant)));
  }

  /** The value as written, less what may be a secret. */
  String shown() {
    boolean isSecret =
        Spelling.closest(key.substring(key.lastIndexOf('.') + 1), List.of("secret", "password"))
            != null;
    return isSecret ? "***" : Secrets.hide(isList ? items.toString() : items.get(0));
  }
}
