package dev.weir.it.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the rules of the file meet a request, among the application's own JAX-RS filters. */
@TestInstance(PER_CLASS)
abstract class StagesSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .application("WeirFeature", "Authentication", "Authentication$Doorman", "Shops")
            .file(
                ProviderSuite.YAML,
                """
            rules:
              login:    {match: /shops/*/login,    limit: 2/h, by: path:shop}
              account:  {match: /shops/*/account,  limit: 2/h, by: user, except: role=admin}
              guessed:  {match: /shops/*/guessed,  limit: 1/h, by: user}
              guesses:  {match: /shops/*/guessed,  limit: 3/h}
              asked:    {match: /shops/*/asked,    limit: 1/d, by: user}
              address:  {match: /shops/*/address,  limit: 1/h}
              blocked:  {match: /shops/*/blocked,  limit: 0}
              nowhere:  {match: /nowhere/*,        limit: 2/h}
              door:     {match: /shops/*/door,     limit: 2/h}
              method:   {match: DELETE,            limit: 2/h}
              java:     {match: /shops/*/java,     limit: 9/h, by: path:shop}
            """);
    app = deployer.deploy(war);
  }

  @Test
  void aRuleWithoutIdentityGuardsThePasswordCheck() {
    Call call = app.get("/shops/a/login");

    assertThat(call.user("intruder").send().header("Test-Checked")).isEqualTo("true");
    assertThat(call.user("forger").send().remaining()).isZero();
    Response refusal = call.user("ann").send();
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.header("Test-Checked")).isEqualTo("false");
  }

  @Test
  void aRequestThatIsTurnedAwayBeforeMatchingIsCounted() {
    assertThat(app.get("/shops/a/door").user("stranger").statuses(3))
        .containsExactly(401, 401, 429);
  }

  @Test
  void usersAndRolesAreThoseOfTheApplicationsFilter() {
    Call call = app.get("/shops/a/account");

    assertThat(call.exhaust()).isEqualTo(2);
    assertThat(call.user("ann").exhaust()).isEqualTo(2);
    assertThat(call.user("bob").exhaust()).isEqualTo(2);
    assertThat(call.user("ann").role("admin").status()).isEqualTo(200);
  }

  @Test
  void wrongPasswordsAreRefusedAndStillSpendTheAddressesPermits() {
    Call call = app.get("/shops/a/guessed");

    assertThat(call.user("intruder").statuses(2)).containsExactly(401, 429);
    Response refusal = call.user("intruder").send();
    assertThat(refusal.header("Content-Type")).startsWith("application/problem+json");
    assertThat(refusal.body()).startsWith("{").contains("\"guessed\"");
    assertThat(call.user("ann").send().header("Test-Checked")).isEqualTo("false");
  }

  @Test
  void aQuotaCountsAChallengeButDoesNotReplaceIt() {
    Call call = app.get("/shops/a/asked").user("unasked");

    assertThat(call.statuses(3)).containsOnly(401);
    assertThat(call.header("Authorization", "Basic YTpi").status()).isEqualTo(429);
  }

  @Test
  void aRequestThatMatchesNoResourceIsCountedAndRefused() {
    assertThat(app.get("/nowhere").statuses(3)).containsExactly(404, 404, 429);
    assertThat(app.get("/nowhere").send().retryAfter()).isPositive();
    assertThat(app.call("DELETE", "/shops/a/b").statuses(3)).containsExactly(405, 405, 429);
  }

  @Test
  void theAddressIsTheConnections() {
    Call call = app.get("/shops/a/address");

    assertThat(call.exhaust()).isEqualTo(1);
    assertThat(app.get("/shops/a/address").sendFrom("127.0.0.2").status()).isEqualTo(200);
  }

  @Test
  void aRewrittenPathMeetsTheRulesOfItsResource() {
    assertThat(app.get("/shops/b/old").send().body()).isEqualTo("login");
    assertThat(app.get("/shops/b/login").exhaust()).isEqualTo(1);
  }

  /** An unlimited twin of the path shows which spellings the runtime takes to the resource. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "a/blocked/",
        "a;v=1/blocked;v=2",
        "a/%62locked",
        "./blocked",
        "../blocked",
        "%2e%2e/blocked",
        "a/x/../blocked",
        "a%2Fb/blocked"
      })
  void everySpellingThatReachesTheResourceMatches(String spelling) {
    int unlimited = app.get("/shops/" + spelling.replace("ked", "king")).status();

    assertThat(app.get("/shops/" + spelling).status())
        .isIn(unlimited == 200 ? 429 : unlimited, 429);
  }

  @Test
  void scriptsOnAnotherOriginCanReadTheHeaders() {
    Response response = app.get("/shops/a/blocked").header("Origin", "https://shop.example").send();

    assertThat(response.list("Access-Control-Expose-Headers"))
        .contains("X-Trace")
        .containsAll(response.weirHeaders());
  }

  @Test
  void aResourceGetsTheApplicationsWeir() {
    assertThat(app.get("/shops/north/java").send().remaining()).isEqualTo(8);
    assertThat(app.get("/shops/a/acquire/java/north").send().body()).isEqualTo("left 7");
  }
}
