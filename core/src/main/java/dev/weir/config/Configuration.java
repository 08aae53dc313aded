package dev.weir.config;

import dev.weir.rule.Condition;
import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that an application has told Weir, not yet read.
 *
 * @param parameters settings for the whole application; of two with one key, the later wins
 * @param frontEnds each front end's own parameters, by its name
 * @param typedRules what Java code says of each rule
 */
public record Configuration(
    Resources resources,
    List<Setting> parameters,
    Map<String, List<Setting>> frontEnds,
    Map<String, Consumer<Rule.Builder>> typedRules,
    List<Condition> typedExempt) {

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
    Stream<Setting> news =
        more.stream()
            .filter(s -> known.stream().noneMatch(k -> Setting.areSame(List.of(k), List.of(s))));
    return Stream.concat(known.stream(), news).toList();
  }

  /** This and one more front end. */
  public Configuration with(String frontEnd, List<Setting> own) {
    var all = new LinkedHashMap<>(frontEnds);
    all.put(frontEnd, own);
    return new Configuration(resources, parameters, all, typedRules, typedExempt);
  }

  /**
   * Reads the rules file and all settings.
   *
   * @throws SettingException for the first that is wrong
   */
  public Reading read() {
    Map<String, Setting> given = new LinkedHashMap<>();
    parameters.forEach(setting -> add(setting, given));
    sharedByFrontEnds().values().forEach(setting -> add(setting, given));

    Map<String, Setting> all = new LinkedHashMap<>();
    for (Setting setting : file(given.get("config"))) {
      if (setting.key().equals("config")) {
        throw setting.fail("a rules file cannot name another");
      }
      if (!given.containsKey(setting.key())) {
        add(setting, all);
      }
    }
    all.putAll(given);
    Setting decides = all.get(KnownKeys.DECIDES);
    if (decides != null) {
      throw decides.fail(
          "this is said of one filter, so it belongs in that filter's init-params, or in a JAX-RS property");
    }

    return new Reading(this, all);
  }

  private static void add(Setting setting, Map<String, Setting> settings) {
    KnownKeys.check(setting);
    if (!setting.isVoid()) {
      settings.put(setting.key(), setting);
    }
  }

  /** Whether a front end's parameter is about that front end alone. */
  private static boolean isOwn(String frontEnd, Setting setting) {
    return setting.key().equals(KnownKeys.DECIDES)
        || (RuleText.KEYS.contains(setting.key()) && !frontEnd.equals(Settings.PROVIDER));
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

  private List<Setting> file(@Nullable Setting config) {
    if (config == null) {
      return USUAL_FILES.stream()
          .filter(resources::exists)
          .findFirst()
          .map(usual -> file(Setting.of("config", usual, "the default")))
          .orElse(List.of());
    }
    return config.read(
        s ->
            s.text().equals("none")
                ? List.of()
                : RulesFile.read(s.shown(), resources.read(s.text(), RulesFile.LARGEST)));
  }
}
