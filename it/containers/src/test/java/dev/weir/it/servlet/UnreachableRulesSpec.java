package dev.weir.it.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.Test;

/** What the container's own settings say of a rule at the start. */
abstract class UnreachableRulesSpec {
  private static final String FORM_LOGIN =
      """
      <login-config><auth-method>FORM</auth-method><realm-name>nobody</realm-name><form-login-config>
      <form-login-page>/login</form-login-page><form-error-page>/login</form-error-page>
      </form-login-config></login-config>
      """;

  private static War war(Deployer deployer, String match) {
    return deployer
        .bareWar()
        .yaml("rules: {guard: {match: '" + match + "', limit: 1/h, count: 401}}");
  }

  @Test
  void theContextPathAndACountOfTheContainersRefusalsAreWarnedOf(Deployer deployer) {
    War war =
        war(deployer, "GET /shop/cart/*")
            .contextPath("/shop")
            .weirFilter("weir")
            .xml(FORM_LOGIN.replace("FORM", "BASIC"));

    assertThat(deployer.deploy(war).log())
        .containsOnlyOnce("Did you mean \"GET /cart/*\"?")
        .containsOnlyOnce("Use its lock-out");
  }

  @Test
  void aRuleOnTheContainersLoginStopsTheStart(Deployer deployer) {
    War war = war(deployer, "POST /j_security_check").weirFilter("weir").xml(FORM_LOGIN);

    assertThat(deployer.failureOf(war)).contains("weir.yaml", "request.login");
  }

  @Test
  void aRuleOutsideTheFiltersMappingStopsTheStart(Deployer deployer) {
    // For a filter, this pattern is the root alone.
    War war = war(deployer, "/api/*").weirFilterOn("/", "weir");

    assertThat(deployer.failureOf(war)).contains("the filter \"weir\" is mapped to /");
  }

  @Test
  void aRuleOnWebInfStopsTheStart(Deployer deployer) {
    War war = war(deployer, "/WEB-INF/*").weirFilter("weir");

    assertThat(deployer.failureOf(war)).contains("<dispatcher>FORWARD</dispatcher>");
  }

  @Test
  void thosePathsAreAllowedWhereRequestsDoCome(Deployer deployer) {
    War war =
        war(deployer, "/WEB-INF/*, /j_security_check")
            .everyDispatcher()
            .weirFilter("weir")
            .okServlet("/*");
    App app = deployer.deploy(war);

    assertThat(app.post("/j_security_check").header("Test-Status", "401").statuses(2))
        .containsExactly(401, 429);
    assertThat(app.log()).doesNotContain("guard");
  }
}
