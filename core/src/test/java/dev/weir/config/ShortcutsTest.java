package dev.weir.config;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Calls;
import dev.weir.Decision;
import dev.weir.Limiter;
import dev.weir.config.SettingKey.Kind;
import dev.weir.control.RuleStatus;
import dev.weir.engine.CompiledRule;
import dev.weir.engine.LiveRule;
import dev.weir.engine.Pipeline;
import dev.weir.testing.Site;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds the shortcuts to each rule key in the table, so that a new key cannot be skipped by one.
 */
class ShortcutsTest {
  /** What a key is an error without. */
  private static final Map<String, List<String>> NEEDS =
      Map.of(
          "plan", List.of("plans.pro: 9/h"),
          "plans", List.of("plan: attribute:plan"),
          "ban-after", List.of("ban: 1h"),
          "max-stale", List.of("fallback: cache"),
          "cache-ignore", List.of("fallback: cache"),
          "wait", List.of("concurrency: 9"),
          "bandwidth", List.of("concurrency: 9"),
          "queue", List.of("concurrency: 9", "wait: 1s"));

  /** Keys that are an error in a rule with no limit. */
  private static final List<String> OF_LIMITS =
      List.of("by", "cost", "count", "ban", "ban-after", "plan", "plans", "on-store-failure");

  /** The keys that no stage but the charge of the limits, or the breaker, has to know of. */
  private static final Pattern NEEDS_NO_STAGE =
      Pattern.compile(
          "match|except|by|limit|cost|fallback|max-stale|cache-ignore|on-store-failure|plans?|messages|breaker.*");

  static Stream<String> settings() {
    return SettingsTable.RULE_KEYS.stream()
        .flatMap(
            key ->
                Stream.concat(Stream.of(key.shape().example()), key.shape().choices().stream())
                    .distinct()
                    .map(v -> key.name() + (key.shape().kind() == Kind.MAP ? ".pro: " : ": ") + v));
  }

  static Stream<String> settingsBesideABreaker() {
    return settings().filter(setting -> !OF_LIMITS.contains(key(setting)));
  }

  private static String key(String setting) {
    return setting.split(":|\\.pro", 2)[0];
  }

  static Stream<String> settingsThatNeedAStage() {
    return settings()
        .filter(s -> !NEEDS_NO_STAGE.matcher(key(s)).matches() && !s.equals("mode: enforce"));
  }

  @ParameterizedTest
  @MethodSource("settingsThatNeedAStage")
  void everyOtherKeyClosesTheShortcuts(String setting) throws ReflectiveOperationException {
    CompiledRule limited = compile("limit: 7/h", setting);
    assertThat(Pipeline.onlyCounter(limited, limited.plans().of(null))).isNull();
    if (!OF_LIMITS.contains(key(setting))) {
      assertThat(Pipeline.enterOnlyBreaker(compile("breaker: on", setting), null)).isNull();
    }
  }

  private static CompiledRule compile(String base, String setting)
      throws ReflectiveOperationException {
    Field rule = Calls.class.getDeclaredField("rule");
    rule.setAccessible(true);
    try (var weir = site(base, setting).weir) {
      return ((LiveRule) rule.get(weir.rule("default"))).compiled();
    }
  }

  /** With a timeout, and asynchronously, these calls have no shortcut of their own. */
  @ParameterizedTest
  @MethodSource("settings")
  void tryAcquire(String setting) {
    assertThat(play("limit: 7/h", setting, (rule, step) -> describe(rule.tryAcquire("ann"))))
        .isEqualTo(
            play("limit: 7/h", setting, (rule, step) -> describe(rule.tryAcquire("ann", ZERO))));
  }

  @ParameterizedTest
  @MethodSource("settingsBesideABreaker")
  void call(String setting) {
    assertThat(play("breaker: on", setting, ShortcutsTest::callAndWait))
        .isEqualTo(play("breaker: on", setting, ShortcutsTest::callAsync));
  }

  private static String describe(Decision decision) {
    return decision + " of " + decision.limit();
  }

  private static String callAndWait(Limiter rule, int step) {
    return rule.call(
        () -> {
          if (step >= 3) {
            throw new IOException("down");
          }
          return rule.inFlight() + " in flight";
        },
        Exception::toString);
  }

  private static String callAsync(Limiter rule, int step) {
    return rule.callAsync(
            () ->
                step >= 3
                    ? CompletableFuture.<String>failedFuture(new IOException("down"))
                    : CompletableFuture.completedFuture(rule.inFlight() + " in flight"),
            ofHours(1),
            Exception::toString)
        .join();
  }

  private static Site site(String base, String setting) {
    Map<String, String> byKey = new LinkedHashMap<>();
    Stream.concat(Stream.of(base, setting), NEEDS.getOrDefault(key(setting), List.of()).stream())
        .forEach(each -> byKey.put(key(each), each));
    return new Site(byKey.values().toArray(String[]::new));
  }

  private static List<Object> play(
      String base, String setting, BiFunction<Limiter, Integer, String> call) {
    try (var weir = site(base, setting).weir) {
      List<Object> answers = new ArrayList<>();
      for (int step = 0; step < 60; step++) {
        answers.add(call.apply(weir.rule("default"), step));
      }
      RuleStatus status = weir.control().rules().get(0);
      answers.addAll(List.of(status.allowed(), status.refused(), status.wouldRefuse()));
      return answers;
    }
  }
}
