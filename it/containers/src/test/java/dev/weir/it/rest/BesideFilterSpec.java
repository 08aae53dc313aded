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

/** The filter on every path, and the provider below /api. */
@TestInstance(PER_CLASS)
abstract class BesideFilterSpec {
  private static final String RULES =
      """
      headers: x-ratelimit, ietf
      rules:
        office:  {match: /*, by: header:X-Office, limit: 5/h}
        account: {match: [/api/*, /page], by: user, limit: 2/h}
        lighter: {match: /api/shops/*/light, limit: 1/d, fallback: proceed}
        shop:    {match: /api/shops/*/stock, by: path:shop, limit: 1/h}
      """;

  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            war(deployer).applicationOn("/api", true, "WeirFeature", "Authentication", "Shops"));
  }

  private static War war(Deployer deployer) {
    return deployer.bareWar().yaml(RULES).weirFilter("weir").okServlet("/page");
  }

  private Call from(String office, String page) {
    return app.get("/api/shops/a/" + page).header("X-Office", office);
  }

  @Test
  void aUserIsNeverRefusedForWhatOthersAtTheAddressHaveSpent() {
    Call page = app.get("/page").header("X-Office", "north");
    assertThat(page.exhaust()).isEqualTo(2);
    assertThat(from("north", "b").status()).isEqualTo(429);

    assertThat(from("north", "b").user("ann").exhaust()).isEqualTo(2);
  }

  @Test
  void thatHoldsForTheRequestThatStartsTheApplication(Deployer deployer) {
    App lazy =
        deployer.deploy(
            war(deployer).applicationOn("/api", false, "WeirFeature", "Authentication", "Shops"));
    assertThat(lazy.get("/page").exhaust()).isEqualTo(2);

    assertThat(lazy.get("/api/shops/a/b").user("ann").exhaust()).isEqualTo(2);
  }

  @Test
  void aRefusalAtTheProviderGivesBackWhatTheFilterCharged() {
    assertThat(from("west", "b").user("carol").statuses(4)).containsExactly(200, 200, 429, 429);

    assertThat(from("west", "health").exhaust())
        .as("the filter cannot see @NoRateLimit")
        .isEqualTo(3);
  }

  @Test
  void oneSetOfHeadersCoversBoth() {
    Response response =
        from("centre", "annotated").user("dave").header("Origin", "https://shop.example").send();

    assertThat(response.limit()).isEqualTo(1);
    assertThat(response.header("RateLimit-Policy").split(",", -1)).hasSize(3);
    assertThat(response.list("Access-Control-Expose-Headers"))
        .contains("X-Trace")
        .containsAll(response.weirHeaders());
  }

  @Test
  void aRequestThatProceedsAtTheFilterCanBeRefusedAtTheProvider() {
    Call call = from("annex", "light").user("grace");

    assertThat(call.send().body()).isEqualTo("light");
    Response degraded = call.send();
    assertThat(degraded.body()).isEqualTo("degraded");
    assertThat(degraded.header("Weir-Fallback")).isEqualTo("proceed");
    Response refusal = call.send();
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.header("Weir-Fallback")).isNull();
    assertThat(refusal.retryAfter()).isBetween(1L, 3600L);
  }

  @Test
  void theFilterLeavesATemplatesVariableToTheProvider() {
    assertThat(from("depot", "stock").user("heidi").exhaust()).isEqualTo(1);

    assertThat(app.get("/api/shops/b/stock").header("X-Office", "depot").user("heidi").status())
        .isEqualTo(200);
  }

  @Test
  void aRequestThatAServletFilterTurnsAwayIsCountedAndRefused(Deployer deployer) {
    App guarded =
        deployer.deploy(
            war(deployer)
                .filter("IdentityFilter")
                .applicationOn("/api", true, "WeirFeature", "Shops"));

    assertThat(guarded.get("/api/shops/a/b").user("intruder").statuses(3))
        .containsExactly(401, 401, 429);
    assertThat(guarded.get("/api/shops/a/b").user("ann").exhaust()).isEqualTo(2);
  }

  @Test
  void theFilterKeepsItsRulesWhereTheProviderIsOff(Deployer deployer) {
    War war =
        war(deployer)
            .applicationOn("/api", true, "Shops")
            .property("jakarta.ws.rs.loadServices", "false");

    assertThat(deployer.deploy(war).get("/api/shops/a/health").user("ann").exhaust()).isEqualTo(2);
  }

  @Test
  void theProviderMayClaimARule(Deployer deployer) {
    War war =
        war(deployer)
            .applicationOn("/api", true, "WeirFeature", "Shops")
            .property("weir.decides", "office");

    assertThat(deployer.deploy(war).get("/api/shops/a/health").statuses(6)).containsOnly(200);
  }

  @Test
  void bothShareOneWeir(Deployer deployer) {
    App shared =
        deployer.deploy(
            RegistrationSpec.talking(
                deployer.bareWar().weirFilter("weir").application("WeirFeature", "Shops")));
    shared.undeploy();

    assertThat(shared.log()).containsOnlyOnce("store is open").containsOnlyOnce("store is closed");
  }
}
