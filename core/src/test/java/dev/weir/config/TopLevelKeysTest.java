package dev.weir.config;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Weir;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rule's keys outside any rule make a rule of their own, and are no defaults for the others. */
class TopLevelKeysTest {
  private static Site besideARule(String... topLevel) {
    return new Site(
        Stream.concat(
                Stream.of(topLevel), Stream.of("rules.api.match: /api", "rules.api.limit: 1/h"))
            .toArray(String[]::new));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "fallback: proceed",
        "fallback: file:pom.xml",
        "fallback: cache",
        "mode: shadow",
        "mode: off",
        "by: user",
        "except: /health",
        "cost: 2",
        "wait: 1s",
        "ban: 1h",
        "count: 401",
        "max-stale: 1h",
        "breaker: off"
      })
  void aKeyThatLooksLikeADefaultIsSentToTheRules(String setting) {
    String key = setting.substring(0, setting.indexOf(':'));
    assertThatThrownBy(() -> besideARule(setting))
        .hasMessageStartingWith("Weir.builder(): " + key + ": ")
        .hasMessageContainingAll("top level", "rules.api." + key)
        .hasMessageNotContaining("\"default\"");
  }

  @Test
  void anExceptForAllRulesIsCalledExempt() {
    assertThatThrownBy(() -> besideARule("except: /health")).hasMessageContaining("exempt");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fallback", "mode"})
  void soIsAFiltersParameter(String key) {
    Weir weir = besideARule().weir;
    var parameter = new Parameter(key, key.equals("mode") ? "off" : "proceed", "init-param");
    assertThatThrownBy(() -> weir.handler(FrontEnd.named("second").with(List.of(parameter))))
        .hasMessageContainingAll("init-param: " + key, "rules.api." + key)
        .hasMessageNotContaining("rule \"second\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fallback: proceed", "match: /a", "mode: shadow"})
  void noErrorNamesARuleThatNobodyWrote(String setting) {
    assertThatThrownBy(() -> new Site(setting))
        .hasMessageContainingAll("top level", "without a limit")
        .hasMessageNotContaining("\"default\"");
  }

  @Test
  void aRuleThatLacksWhatTheTopLevelHasIsToldThatItInheritsNothing() {
    assertThatThrownBy(() -> new Site("limit: 1/h", "rules.api.match: /api"))
        .hasMessageContainingAll("rule \"api\"", "without a limit", "top level");
  }

  @Test
  void aBlockOfDefaultsIsNotTakenForARule() {
    assertThatThrownBy(() -> besideARule("defaults.by: user"))
        .hasMessageContaining("each rule")
        .hasMessageNotContaining("rules.defaults");
  }

  @Test
  void aWholeRuleAtTheTopLevelStandsBesideTheOthers() {
    try (var logs = new Logs()) {
      assertThat(besideARule("limit: 0").status(get("/"))).isEqualTo(429);
      assertThat(besideARule("mode: degrade", "fallback: redirect:/x").status(get("/")))
          .isEqualTo(307);
      assertThat(besideARule("match: /*", "fallback: file:pom.xml").status(get("/")))
          .isEqualTo(200);
      assertThat(logs.lines()).isEmpty();
    }
  }

  @Test
  void itsKeysThatTheOthersDoNotShareAreLogged() {
    try (var logs = new Logs()) {
      besideARule("limit: 9/h", "mode: shadow", "by: user", "rules.api.by: user");
      assertThat(logs.lines()).singleElement().asString().contains("rules.api.mode");
    }
  }
}
