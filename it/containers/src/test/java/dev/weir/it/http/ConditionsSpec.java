package dev.weir.it.http;

import static dev.weir.it.harness.Deployer.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** {@code match}, {@code except} and {@code exempt}. A limit of 0 shows a match as 429. */
@TestInstance(PER_CLASS)
abstract class ConditionsSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            """
            exempt:
              - /staff/health
              - header:X-Internal=${TEST_SECRET}
            rules:
              reads:  {match: GET /reads, limit: 0}
              writes: {match: [POST /writes, DELETE /writes], limit: 0}
              office: {match: /office ip=203.0.113.0/24, limit: 0}
              all-of: {match: POST /all-of user=alice host=a.example, limit: 0}
              any-of:
                match:
                  - query:debug=1
                  - cookie:beta=on
                  - attribute:plan=free
                  - class:dev.weir.it.app.TenantSource=@north
                limit: 0
              staff:  {match: /staff/*, except: [role=admin, GET /staff/news], limit: 0}
              quota:  {match: /quota, except: role=admin, limit: 2/h}
              java:   {match: none, limit: 0}
            """);
  }

  @Test
  void getCoversHead() {
    assertThat(app.get("/reads").status()).isEqualTo(429);
    assertThat(app.call("HEAD", "/reads").status()).isEqualTo(429);
    assertThat(app.post("/reads").status()).isEqualTo(200);
  }

  @Test
  void aListMatchesAnyOfItsMembers() {
    assertThat(app.post("/writes").status()).isEqualTo(429);
    assertThat(app.call("DELETE", "/writes").status()).isEqualTo(429);
    assertThat(app.get("/writes").status()).isEqualTo(200);
  }

  @Test
  void allTermsOfAConditionMustHold() {
    assertThat(app.post("/all-of").user("alice").host("a.example").status()).isEqualTo(429);

    assertThat(app.get("/all-of").user("alice").host("a.example").status()).isEqualTo(200);
    assertThat(app.post("/other").user("alice").host("a.example").status()).isEqualTo(200);
    assertThat(app.post("/all-of").user("bob").host("a.example").status()).isEqualTo(200);
    assertThat(app.post("/all-of").user("alice").host("b.example").status()).isEqualTo(200);
  }

  @Test
  void anAddressIsMatchedByRange() {
    assertThat(app.get("/office").peer("203.0.113.255").status()).isEqualTo(429);
    assertThat(app.get("/office").peer("198.51.100.1").status()).isEqualTo(200);
  }

  @Test
  void anySourceCanBeAskedForAValue() {
    assertThat(app.get("/?debug=1").status()).isEqualTo(429);
    assertThat(app.get("/").header("Cookie", "beta=on").status()).isEqualTo(429);
    assertThat(app.get("/").attribute("plan", "free").status()).isEqualTo(429);
    assertThat(app.get("/").header("X-Account", "ann@north").status()).isEqualTo(429);

    Call otherValues =
        app.get("/?debug=10")
            .header("Cookie", "beta=off")
            .attribute("plan", "pro")
            .header("X-Account", "ann@south");
    assertThat(otherValues.status()).isEqualTo(200);
  }

  @Test
  void exceptLiftsOneRule() {
    assertThat(app.get("/staff/pay").user("ann").role("clerk").status()).isEqualTo(429);
    assertThat(app.get("/staff/pay").user("ann").role("admin").status()).isEqualTo(200);
    assertThat(app.get("/staff/news").status()).isEqualTo(200);
    assertThat(app.get("/reads").user("ann").role("admin").status()).isEqualTo(429);
  }

  @Test
  void exemptLiftsEveryRule() {
    assertThat(app.get("/staff/health?debug=1").status()).isEqualTo(200);
    assertThat(app.get("/reads").header("X-Internal", SECRET).status()).isEqualTo(200);
    assertThat(app.get("/reads").header("X-Internal", "a guess").status()).isEqualTo(429);
    assertThat(app.log()).doesNotContain(SECRET);
  }

  @Test
  void aPathThatOnlyBeginsLikeAnExemptOneIsNotExempt() {
    assertThat(app.get("/staff/health/../pay").status()).isEqualTo(429);
    assertThat(app.get("/staff/pay;/health").status()).isEqualTo(429);
  }

  @Test
  void liftedRequestsSpendNothingAndAreToldNothing() {
    Call call = app.get("/quota");

    assertThat(call.user("ann").role("admin").send().weirHeaders()).isEmpty();
    assertThat(call.header("X-Internal", SECRET).send().weirHeaders()).isEmpty();
    assertThat(call.exhaust()).isEqualTo(2);
  }
}
