package dev.weir.config;

import dev.weir.rule.Condition;
import dev.weir.rule.Rule;
import dev.weir.rule.internal.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All of an application's settings as they were given, before they are parsed.
 *
 * @param parameters settings for the whole application; of two with one key, the later wins
 * @param frontEnds each front end's own parameters, by its name
 * @param typedRules the calls of the typed builder for each rule
 * @param file the rules file in its last valid version; null before that, and if there is none
 */
public record Configuration(
    Resources resources,
    List<Setting> parameters,
    Map<String, List<Setting>> frontEnds,
    Map<String, Consumer<Rule.Builder>> typedRules,
    List<Condition> typedExempt,
    @Nullable RulesFile file) {

  private static final List<String> USUAL_FILES =
      List.of(
          "/WEB-INF/weir.yaml", "/WEB-INF/weir.yml", "classpath:weir.yaml", "classpath:weir.yml");

  /** Whether this has the front end, with just these parameters. */
  public boolean has(String frontEnd, List<Setting> own) {
    List<Setting> known = frontEnds.get(frontEnd);
    return known != null && Setting.areSame(known, own);
  }

  /** The provider's properties so far and these: an application may have several JAX-RS ones. */
  public List<Setting> withProviderProperties(List<Setting> more) {
    List<Setting> known = frontEnds.getOrDefault(Settings.PROVIDER, List.of());
    Stream<Setting> added =
        more.stream()
            .filter(s -> known.stream().noneMatch(k -> Setting.areSame(List.of(k), List.of(s))));
    return Stream.concat(known.stream(), added).toList();
  }

  /** This and one more front end. */
  public Configuration with(String frontEnd, List<Setting> own) {
    var all = new LinkedHashMap<>(frontEnds);
    all.put(frontEnd, own);
    return new Configuration(resources, parameters, all, typedRules, typedExempt, file);
  }

  /** This with the rules file that it names, which is read unless it has been. */
  public Configuration withFile() {
    Setting config = given().get("config");
    if (config == null && file != null) {
      return this;
    }
    if (config == null) {
      String usual = USUAL_FILES.stream().filter(resources::exists).findFirst().orElse("none");
      config = Setting.of("config", usual, "the default");
    }
    if (SettingsTable.CONFIG.parse("config", config, resources).equals("none")) {
      return withRulesFile(null);
    }
    return file != null && file.isNamedBy(config)
        ? this
        : withRulesFile(new RulesFile(config, resources));
  }

  /** This with the rules file as it is after an edit. */
  public Configuration withEdited(RulesFile edited) {
    edited.checkNotEmpty();
    return withRulesFile(edited);
  }

  private Configuration withRulesFile(@Nullable RulesFile rules) {
    return new Configuration(resources, parameters, frontEnds, typedRules, typedExempt, rules);
  }

  /**
   * Parses all settings, with those of the {@link #file}.
   *
   * @throws SettingException for the first that is wrong
   */
  public ParsedConfiguration parse() {
    Map<String, Setting> given = given();
    Map<String, Setting> all = new LinkedHashMap<>();
    for (Setting setting : file == null ? List.<Setting>of() : file.settings()) {
      if (setting.key().equals("config")) {
        throw setting.fail("a rules file cannot name another");
      }
      if (!given.containsKey(setting.key())) {
        add(setting, all);
      }
    }
    all.putAll(given);
    Setting decides = all.get(SettingsTable.DECIDES.name());
    if (decides != null) {
      throw decides.fail(
          "this is said of one filter, so it belongs in that filter's init-params, or in a JAX-RS property");
    }
    return new ParsedConfiguration(this, all);
  }

  private Map<String, Setting> given() {
    Map<String, Setting> given = new LinkedHashMap<>();
    parameters.forEach(setting -> add(setting, given));
    sharedByFrontEnds().values().forEach(setting -> add(setting, given));
    return given;
  }

  private static void add(Setting setting, Map<String, Setting> settings) {
    UnknownKeys.check(setting);
    if (!setting.isUnset()) {
      settings.put(setting.key(), setting);
    }
  }

  /** Whether a front end's parameter is about that front end alone. */
  private static boolean isOwn(String frontEnd, Setting setting) {
    return setting.key().equals(SettingsTable.DECIDES.name())
        || (SettingsTable.isRuleOnly(setting.key()) && !frontEnd.equals(Settings.PROVIDER));
  }

  private Map<String, Setting> sharedByFrontEnds() {
    Map<String, Setting> shared = new LinkedHashMap<>();
    for (Map.Entry<String, List<Setting>> own : frontEnds.entrySet()) {
      for (Setting setting : own.getValue()) {
        Setting other = isOwn(own.getKey(), setting) ? null : shared.put(setting.key(), setting);
        if (other != null && !other.hasSameValue(setting)) {
          throw setting.fail(
              "the application has one Weir, and the "
                  + other.place()
                  + " gives this another value");
        }
      }
    }
    return shared;
  }
}
