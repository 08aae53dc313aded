package dev.weir.it.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** Settings in the filter's own entry. */
abstract class InitParamsSpec {
  @Test
  void oneInitParamLimitsAnApplication(Deployer deployer) {
    War war = deployer.bareWar().weirFilter("weir", "limit=100/min").okServlet("/*");
    Call call = deployer.deploy(war.contextPath("")).get("/");

    Response first = call.send();
    assertThat(first.body()).isEqualTo("ok");
    assertThat(first.weirHeaders())
        .containsExactly("X-RateLimit-Limit", "X-RateLimit-Remaining", "X-RateLimit-Reset");
    assertThat(first.reset() - Instant.now().getEpochSecond()).isBetween(1L, 62L);
    assertThat(call.exhaust()).isEqualTo(99);

    Response refusal = call.send();
    assertThat(refusal.retryAfter()).isBetween(1L, 61L);
    assertThat(refusal.body()).containsPattern("\"rule\": ?\"weir\"");
  }

  @Test
  void anInitParamWinsOverAContextParamAndTheFile(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .yaml("rules: {api: {match: /api/*, limit: 1/h}}")
            .contextParam("weir.rules.api.limit", "2/h")
            .weirFilter("weir", "rules.api.limit=\n    3/h\n  ")
            .okServlet("/*");

    assertThat(deployer.deploy(war).get("/api").exhaust()).isEqualTo(3);
  }

  @Test
  void theRuleOfAFilterAppliesOnlyThere(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .weirFilterOn("/a/*", "small", "limit=1/h")
            .weirFilterOn("/b/*", "large", "limit=3/h")
            .okServlet("/*");
    App app = deployer.deploy(war);

    assertThat(app.get("/a").exhaust()).isEqualTo(1);
    assertThat(app.get("/b").exhaust()).isEqualTo(3);
    assertThat(app.get("/c").send().weirHeaders()).isEmpty();
  }

  @Test
  void aWrongInitParamIsNamedWithItsFilter(Deployer deployer) {
    assertThat(deployer.failureOf(deployer.bareWar().weirFilter("gate", "limit=100/minit")))
        .contains("init-param of filter \"gate\"", "100/minit")
        .containsPattern("Did you mean \"(100/)?min(ute)?\"");
  }

  /** As on an embedded server, this WAR lacks the listener of the filter's jar. */
  @Test
  void aFilterThatCannotStartClosesItsStore(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .talkingStore()
            .listener("MisconfiguringListener")
            .yaml("{store: talking, rules: {all: {match: /*, limit: 1/h}}}");

    assertThat(deployer.failureOf(war))
        .contains("init-param of filter \"late\"")
        .containsOnlyOnce("store is open")
        .containsOnlyOnce("store is closed");
  }
}
