package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.config.SettingKey.Kind;
import dev.weir.config.SettingKey.Trait;
import dev.weir.rule.Rule;
import dev.weir.testing.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SettingsTableTest {
  private static final Resources RESOURCES = new Resources(path -> null);

  static Stream<Named<SettingKey<?>>> entries() {
    return SettingsTable.all().map(entry -> Named.of(entry.name(), entry));
  }

  @ParameterizedTest
  @MethodSource("entries")
  void theExampleAndEachChoiceParse(SettingKey<?> entry) {
    Stream.concat(Stream.of(entry.shape().example()), entry.shape().choices().stream())
        .forEach(text -> assertThatCode(() -> parse(entry, text)).doesNotThrowAnyException());
  }

  @ParameterizedTest
  @MethodSource("entries")
  void theDescriptionIsOneSentence(SettingKey<?> entry) {
    assertThat(entry.description()).matches("[A-Z][^.]+\\.");
  }

  @ParameterizedTest
  @MethodSource("entries")
  void onlyAScalarRefusesAYamlList(SettingKey<?> entry) {
    String example = entry.shape().example();
    if (entry.shape().kind() == Kind.SCALAR) {
      assertThatThrownBy(() -> parse(entry, List.of(example, example), true))
          .hasMessageContaining("this takes one value, not a list");
    } else {
      assertThatCode(() -> parse(entry, List.of(example.split(", ")), true))
          .doesNotThrowAnyException();
    }
  }

  @Test
  void theManualNamesExactlyTheApplicationsKeys() throws IOException {
    assertThat(documented("The application"))
        .containsExactlyInAnyOrderElementsOf(names(SettingsTable.APPLICATION_KEYS));
  }

  @Test
  void theManualNamesExactlyTheKeysOfARule() throws IOException {
    assertThat(documented("A rule"))
        .containsExactlyInAnyOrderElementsOf(names(SettingsTable.RULE_KEYS));
  }

  @Test
  void aRefusedOverrideNamesExactlyTheKeysThatCanBeOverridden() {
    var control = new Site("limit: 1/s").weir.control();
    String message =
        catchThrowable(() -> control.override("rules.default.by", "ip", "ann")).getMessage();

    assertThat(message.replaceAll(".*a rule's |\\.NAME|\\.$", "").split(", | or "))
        .containsExactlyInAnyOrderElementsOf(SettingsTable.namesOf(Trait.OVERRIDABLE));
  }

  private static void parse(SettingKey<?> entry, String text) {
    parse(entry, List.of(text), false);
  }

  private static void parse(SettingKey<?> entry, List<String> items, boolean isList) {
    String key = entry.name() + (entry.shape().kind() == Kind.MAP ? ".pro" : "");
    var setting = new Setting(key, items, isList, "the example");
    if (SettingsTable.RULE_KEYS.contains(entry)) {
      new RuleDraft(new Rule.Builder("api"), RESOURCES).set(key, setting);
    } else {
      entry.parse(key, setting, RESOURCES);
    }
  }

  private static List<String> names(List<? extends SettingKey<?>> entries) {
    return entries.stream().map(SettingKey::name).toList();
  }

  /** The keys in the first column of a section's table. */
  private static List<String> documented(String heading) throws IOException {
    String page = Files.readString(Path.of("../docs/settings.md"));
    return page.split("## " + heading + "\\R", 2)[1]
        .split("## ", 2)[0]
        .lines()
        .filter(line -> line.startsWith("| `"))
        .flatMap(row -> Pattern.compile("`(.+?)`").matcher(row.split("\\|", 3)[1]).results())
        .map(found -> found.group(1))
        .toList();
  }
}
