package dev.weir.it.servlet;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Rest;
import dev.weir.it.harness.War;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Applications in which a rule that waits for the caller would never be decided. */
abstract class LaterPlaceSpec {
  private static final String RULES =
      """
      rules:
        all: {match: /*, limit: 99/h}
        account:
          match: /api/*
          by: user
          limit: 2/h
      """;

  private static War embedded(Deployer deployer, String... initParams) {
    return deployer
        .bareWar()
        .withoutLastFilter()
        .weirFilter("weir", initParams)
        .filter("IdentityFilter");
  }

  private static void assertCountsByUser(App app, int limit) {
    assertThat(List.of("ann", "bob"))
        .map(name -> app.get("/api/a").user(name).exhaust())
        .containsOnly(limit);
  }

  @Test
  void theStartStopsAndSaysWhatToAdd(Deployer deployer) {
    assertThat(deployer.failureOf(embedded(deployer).okServlet("/*").yaml(RULES)))
        .containsPattern("weir.yaml.{1,8}5")
        .contains("\"account\"", "Register dev.weir.servlet.LastFilter", "decides = account");
  }

  @Test
  void soItDoesForInitParamsAndForExempt(Deployer deployer) {
    assertThat(deployer.failureOf(embedded(deployer, "limit=1/h", "by=user")))
        .contains("decides = weir");
    assertThat(deployer.failureOf(embedded(deployer).yaml("{limit: 1/h, exempt: role=admin}")))
        .contains("decides = default");
  }

  @Test
  void aReloadThatBringsSuchARuleIsRejected(Deployer deployer, @TempDir Path folder)
      throws IOException {
    Path file = Files.writeString(folder.resolve("weir.yaml"), "limit: 7/h");
    App app =
        deployer.deploy(
            embedded(deployer).okServlet("/*").contextParam("weir.config", file.toString()));

    Files.writeString(file, RULES);

    until("the edit is read", () -> app.log().contains("decides = account"));
    assertThat(app.get("/api/a").exhaust()).isEqualTo(7);
  }

  @Test
  void aCacheThatCannotSeeWhoIsSignedInLaterIsWarnedOf(Deployer deployer) {
    String cache = "{limit: 1/h, fallback: shared-cache}";

    assertThat(deployer.deploy(embedded(deployer).yaml(cache)).log()).containsOnlyOnce("NTLM");
    assertThat(deployer.deploy(embedded(deployer).lastFilter().yaml(cache)).log())
        .doesNotContain("NTLM");
  }

  @Test
  void aLastFilterThatIsMappedByHandWillDo(Deployer deployer) {
    assertCountsByUser(
        deployer.deploy(embedded(deployer).lastFilter().okServlet("/*").yaml(RULES)), 2);
  }

  @Test
  void aDispatchWithoutTheLastFilterLosesNoSlotWhenReadingTheCallerThrows(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .withoutLastFilter()
            .filter("IdentityFilter")
            .filter("DetourFilter")
            .weirFilter("weir")
            .xml(
                """
                <filter-mapping><filter-name>weir</filter-name><url-pattern>/*</url-pattern>
                <dispatcher>FORWARD</dispatcher></filter-mapping>
                """)
            .lastFilter()
            .okServlet("/*")
            .yaml(
                """
                rules:
                  slots: {match: /elsewhere, concurrency: 1}
                  users: {match: /elsewhere, by: user, limit: 1/h}
                """);
    App app = deployer.deploy(war);

    assertThat(app.get("/a").header("Test-Detour", "forward").user("unreadable").statuses(1))
        .containsExactly(500);
    assertThat(app.get("/a").header("Test-Detour", "forward").user("ann").statuses(2))
        .containsExactly(200, 429);
  }

  @Test
  void butNotInFrontOfWeir(Deployer deployer) {
    War war = deployer.bareWar().withoutLastFilter().lastFilter().weirFilter("weir").yaml(RULES);

    assertThat(deployer.failureOf(war)).contains("decides = account");
  }

  @Test
  void norInFrontOfSpringSecurity(Deployer deployer) {
    String signIn =
        """
        <filter><filter-name>springSecurityFilterChain</filter-name>
        <filter-class>dev.weir.it.app.IdentityFilter</filter-class></filter>
        <filter-mapping><filter-name>springSecurityFilterChain</filter-name>
        <url-pattern>/*</url-pattern></filter-mapping>
        """;
    War wrong = deployer.bareWar().weirFilter("weir").lastFilter().xml(signIn).yaml(RULES);
    War right = deployer.bareWar().weirFilter("weir").xml(signIn).okServlet("/*").yaml(RULES);

    assertThat(deployer.failureOf(wrong)).contains("Map LastFilter behind that");
    assertCountsByUser(deployer.deploy(right), 2);
  }

  @Test
  void decidesWillDoEvenOnAFilterThatStartsLater(Deployer deployer) {
    War war = deployer.bareWar().listener("OwnWeirListener").contextParam("pinned", "yes");

    assertCountsByUser(deployer.deploy(war.filter("IdentityFilter").okServlet("/*")), 3);
  }

  @Test
  void aFrameworkThatAnswersFromItsFilterNeedsTheLastFilterInFrontOfIt(Deployer deployer) {
    War without = deployer.bareWar().weirFilter("weir").filter("FrameworkFilter").yaml(RULES);
    War with =
        deployer
            .bareWar()
            .weirFilter("weir")
            .filter("IdentityFilter")
            .lastFilter()
            .filter("FrameworkFilter")
            .yaml(RULES);

    assertThat(deployer.failureOf(without))
        .contains("between the sign-in and the filter \"FrameworkFilter\"");
    assertCountsByUser(deployer.deploy(with), 2);
  }

  @Test
  void theProviderWillDoIfItHasAllOfTheRulesPaths(Deployer deployer) {
    assertCountsByUser(deployer.deploy(withJersey(deployer).yaml(RULES)), 2);
    assertThat(deployer.failureOf(withJersey(deployer).yaml(RULES.replace("/api/*", "/*"))))
        .contains("decides = account");
  }

  @Test
  void soItWillInARuntimeThatIsAFilter(Deployer deployer) {
    War war = embedded(deployer).runtime(Rest.JERSEY_3).property("parts", "WeirFeature,OkResource");
    war.xml(
        """
        <filter><filter-name>rest</filter-name><filter-class>org.glassfish.jersey.servlet.ServletContainer</filter-class>
        <init-param><param-name>jakarta.ws.rs.Application</param-name>
        <param-value>dev.weir.it.app.rest.TestApplication</param-value></init-param></filter>
        <filter-mapping><filter-name>rest</filter-name><url-pattern>/*</url-pattern></filter-mapping>
        """);
    App app = deployer.deploy(war.yaml(RULES));

    assertCountsByUser(app, 2);
    assertThat(app.get("/api/a").user("cat").send().limit()).isEqualTo(2);
    assertThat(app.get("/api/a").user("ann").send().limit()).isEqualTo(2);
  }

  @Test
  void anApplicationThatLacksTheFeatureIsReported(Deployer deployer) {
    War war =
        withJersey(deployer)
            .lastFilter()
            .yaml(RULES.replace("/api/*", "/bare/*"))
            .xml(
                """
                <servlet><servlet-name>bare</servlet-name>
                <servlet-class>org.glassfish.jersey.servlet.ServletContainer</servlet-class>
                <init-param><param-name>jersey.config.server.provider.classnames</param-name>
                <param-value>dev.weir.it.app.rest.Plain</param-value></init-param>
                <init-param><param-name>jersey.config.disableMetainfServicesLookup</param-name>
                <param-value>true</param-value></init-param></servlet>
                <servlet-mapping><servlet-name>bare</servlet-name>
                <url-pattern>/bare/*</url-pattern></servlet-mapping>
                """);
    App app = deployer.deploy(war);

    assertThat(app.get("/bare/plain").statuses(2)).containsOnly(200);
    until("it is logged", () -> app.log().contains("register WeirFeature in each"));
  }

  private static War withJersey(Deployer deployer) {
    return embedded(deployer)
        .runtime(Rest.JERSEY_3)
        .applicationOn("/api", true, "WeirFeature", "OkResource");
  }
}
