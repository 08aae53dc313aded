package dev.weir.it.http;

import static dev.weir.it.harness.Deployer.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A wrong setting stops the deployment, and the log says what to change. */
abstract class WrongSettingsSpec {
  @Test
  void aMisspeltKeyIsNamedWithItsLineAndWhatWasMeant(Deployer deployer) {
    War war =
        deployer
            .war()
            .yaml(
                """
                rules:
                  api:
                    match: /api/*
                    limt: 5/min
                """);

    assertThat(deployer.failureOf(war))
        .containsPattern("weir\\.yaml\\D{1,8}4\\b")
        .contains("limt")
        .containsPattern("Did you mean \"rules.api.limit\"");
  }

  @Test
  void anAmbiguousValueIsNamedWithItsParameterAndBothReadings(Deployer deployer) {
    assertThat(deployer.failureOf(deployer.war().contextParam("weir.limit", "10000/M")))
        .contains("context-param", "weir.limit", "10000/M", "min or month");
  }

  @Test
  void aFrontEndWithoutRulesIsAMistake(Deployer deployer) {
    assertThat(deployer.failureOf(deployer.war())).containsIgnoringCase("no rule");
  }

  @Test
  void aMissingRulesFileIsNamed(Deployer deployer) {
    War war = deployer.war().contextParam("weir.config", "/WEB-INF/absent.yaml");

    assertThat(deployer.failureOf(war.yaml("limit: 1/h"))).contains("/WEB-INF/absent.yaml");
  }

  @ParameterizedTest
  @CsvSource({
    "fallback: file:/WEB-INF/absent.html, /WEB-INF/absent.html",
    "fallback: class:com.example.Absent,  com.example.Absent",
    "by: header:${TEST_UNSET},            TEST_UNSET"
  })
  void whatIsMissingIsFoundAtDeployment(String setting, String missing, Deployer deployer) {
    assertThat(deployer.failureOf(deployer.war().yaml("limit: 1/h\n" + setting)))
        .containsPattern("weir\\.yaml\\D{1,8}2\\b")
        .contains(missing);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "trusted-proxies: ${TEST_SECRET}",
        "fallback: class:${TEST_SECRET}",
        "store: unknown://weir:" + SECRET + "@localhost:1",
      })
  void theMessageGivesAwayNoSecret(String setting, Deployer deployer) {
    assertThat(deployer.failureOf(deployer.war().yaml("limit: 1/h\n" + setting)))
        .containsPattern("weir\\.yaml\\D{1,8}2\\b")
        .doesNotContain(SECRET);
  }
}
