package dev.weir.it.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each {@code mode} does to a response. */
@TestInstance(PER_CLASS)
abstract class ModesSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            """
            rules:
              shadow:   {match: [/shadow, /both], limit: 1/h, mode: shadow, fallback: proceed}
              enforce:  {match: [/both, /degrade/counted, /counted], limit: 3/h, by: user, mode: enforce}
              disabled: {match: /off,       limit: 1/h, mode: off}
              degrade:  {match: /degrade/*, limit: 9/h, mode: degrade}
              lighter:  {match: /lighter,   limit: 9/h, mode: degrade, fallback: proceed}
            """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/shadow", "/off"})
  void shadowAndOffChangeNoResponse(String path) {
    assertThat(Stream.generate(app.get(path)::send).limit(3))
        .allSatisfy(
            response -> {
              assertThat(response.body()).isEqualTo("ok");
              assertThat(response.weirHeaders()).isEmpty();
            });
  }

  @Test
  void aShadowRuleDoesNotDisturbAnEnforcedOne() {
    Call call = app.get("/both").user("ann");

    assertThat(call.exhaust()).isEqualTo(3);
    assertThat(call.send().limit()).isEqualTo(3);
  }

  @Test
  void degradeRefusesEverythingAndSpendsNothing() {
    Response response = app.get("/degrade/counted").user("bob").send();

    assertThat(response.status()).isEqualTo(503);
    assertThat(response.retryAfter()).isPositive();
    assertThat(response.header("Cache-Control")).isEqualTo("no-store");
    assertThat(response.body()).contains("temporary-reduced-capacity", "\"degrade\"");
    assertThat(app.get("/counted").user("bob").exhaust()).isEqualTo(3);
  }

  @Test
  void degradeSendsEverythingToTheFallback() {
    assertThat(app.get("/lighter").send().body()).isEqualTo("degraded");
  }
}
