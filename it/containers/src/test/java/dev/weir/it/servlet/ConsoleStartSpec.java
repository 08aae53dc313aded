package dev.weir.it.servlet;

import static dev.weir.it.servlet.Operator.TOKEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the console starts, finds its Weir and stops. No servlet here asks for load-on-startup. */
abstract class ConsoleStartSpec {
  private static War walled(Deployer deployer) {
    return deployer.war().yaml("limit: 0");
  }

  @ParameterizedTest
  @CsvSource({
    "/weir/*,  role=,              Give it the init-param role",
    "/weir/*,  token=too-short,    at least 16 characters",
    "/weir/*,  token=${NO_TOKEN},  NO_TOKEN is unset",
    "/weir/*,  roles=ops,          'role and token, not roles'",
    "/,        role=ops,           Give it a path of its own",
    "/admin/*, role=ops,           \"EndingServlet\" is mapped too"
  })
  void aWrongSetUpFailsAtDeployment(
      String mapping, String parameter, String cause, Deployer deployer) {
    War war = walled(deployer).servlet("EndingServlet", "/admin/login");

    assertThat(deployer.failureOf(war.console("ConsoleServlet", mapping, parameter)))
        .contains("cannot start", cause)
        .doesNotContain("too-short");
  }

  @Test
  void anExactPathWouldLeaveItsOtherSpellingsUnlimited(Deployer deployer) {
    assertThat(deployer.failureOf(walled(deployer).console("MetricsServlet", "/metrics", TOKEN)))
        .contains("cannot start", "as /metrics/*");
  }

  @Test
  void itsFirstRequestGetsPastARuleThatRefusesAllAndItLeavesNothingBehind(Deployer deployer) {
    App app = deployer.deploy(walled(deployer).console("ConsoleServlet", "/weir/*", TOKEN));
    var operator = new Operator(app);

    assertThat(operator.get("/").status()).isEqualTo(200);
    assertThat(app.get("/").status()).isEqualTo(429);
    assertThat(operator.sees("refused", "clients")).hasSize(1);
    assertThat(operator.get("/metrics").status()).isEqualTo(200);
    operator.does("override", "{'key': 'rules.default.mode', 'value': 'off', 'seconds': 600}");
    app.undeploy();
    assertThat(app.isLoaded()).isFalse();
  }

  @Test
  void soDoesOneThatCodeRegisters(Deployer deployer) {
    App app =
        deployer.deploy(
            deployer.bareWar().jars(War.CONSOLE).listener("ConsoleListener").okServlet("/*"));

    assertThat(new Operator(app).sees("state", "rules").toString()).contains("\"name\":\"all\"");
    assertThat(app.get("/").status()).isEqualTo(429);
  }

  @Test
  void itWaitsForAWeirThatComesLateAndNeedsItsRole(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .discovering()
            .filter("IdentityFilter")
            .yaml("rules: {sms: {match: none, limit: 1/h}}");
    App app = deployer.deploy(war.okServlet("/*").console("ConsoleServlet", "/weir/*", "role=ops"));

    Response early = app.get("/weir/api/state").role("ops").send();
    assertThat(early.status()).isEqualTo(503);
    assertThat(early.body()).contains("no Weir yet");

    app.acquire("sms", "ann");

    assertThat(app.get("/weir/api/state").role("ops").send().body()).contains("\"allowed\":1");
    assertThat(app.get("/weir/").user("ann").role("staff").status()).isEqualTo(403);
    assertThat(new Operator(app).get("/").status()).isEqualTo(403);
    app.undeploy();
    assertThat(app.isLoaded()).as("a Weir that no filter closes").isFalse();
  }
}
