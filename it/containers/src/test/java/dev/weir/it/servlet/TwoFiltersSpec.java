package dev.weir.it.servlet;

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

/** One filter in front of the application's authentication, and one behind it. */
@TestInstance(PER_CLASS)
abstract class TwoFiltersSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .yaml(
                """
                headers: x-ratelimit, ietf
                rules:
                  address: {match: /*,     by: header:X-Office, limit: 5/h}
                  account: {match: /api/*, by: user, except: role=admin, limit: 2/h}
                  lighter: {match: /api/light, limit: 1/d, fallback: proceed}
                """)
            .weirFilter("outer")
            .filter("IdentityFilter")
            .weirFilter("inner", "decides=account")
            .okServlet("/*");
    app = deployer.deploy(war);
  }

  private Call from(String office) {
    return app.get("/api").header("X-Office", office);
  }

  @Test
  void theFirstFilterGuardsTheLogin() {
    assertThat(from("north").user("intruder").statuses(6))
        .containsExactly(401, 401, 401, 401, 401, 429);
  }

  @Test
  void theSecondSeesUsersAndRoles() {
    assertThat(from("south").user("ann").exhaust()).isEqualTo(2);
    assertThat(from("south").user("bob").exhaust()).isEqualTo(2);
    assertThat(from("east").user("ann").role("admin").exhaust()).isEqualTo(5);
  }

  @Test
  void aRefusalAtTheSecondGivesBackWhatTheFirstCharged() {
    Call call = from("west").user("carol");

    assertThat(call.statuses(4)).containsExactly(200, 200, 429, 429);
    assertThat(call.send().list("RateLimit")).anyMatch(l -> l.startsWith("\"address\";r=3;"));
    assertThat(call.role("admin").exhaust()).isEqualTo(3);
  }

  @Test
  void oneSetOfHeadersCoversBoth() {
    Call call = from("centre").header("Origin", "https://shop.example");

    Response first = call.user("dave").send();
    assertThat(first.limit()).isEqualTo(2);
    assertThat(first.list("RateLimit-Policy"))
        .containsExactlyInAnyOrder("\"address\";q=5;w=3600", "\"account\";q=2;w=3600");
    assertThat(first.list("Access-Control-Expose-Headers")).isNotEmpty().doesNotHaveDuplicates();

    call.user("erin").role("admin").statuses(3);
    assertThat(call.user("frank").send().limit()).isEqualTo(5);
  }

  @Test
  void aRequestThatProceedsAtTheFirstCanBeRefusedAtTheSecond() {
    Call call = app.get("/api/light").header("X-Office", "annex").user("grace");

    assertThat(call.send().body()).isEqualTo("ok");
    assertThat(call.send().body()).isEqualTo("degraded");
    Response refusal = call.send();
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.header("Weir-Fallback")).isNull();
    assertThat(refusal.retryAfter()).isPositive();
  }

  @Test
  void decidesMustNameARule(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .yaml("rules: {account: {match: /*, limit: 1/h}}")
            .weirFilter("outer")
            .weirFilter("inner", "decides=acount");

    assertThat(deployer.failureOf(war))
        .contains("acount")
        .containsPattern("(?i)did you mean.*account");
  }
}
