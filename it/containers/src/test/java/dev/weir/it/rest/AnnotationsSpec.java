package dev.weir.it.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What each annotation does, wherever it stands. */
@TestInstance(PER_CLASS)
abstract class AnnotationsSpec {
  private static final String PREFIX = "dev-weir-it-app-rest-";

  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .application(
                "WeirFeature",
                "Authentication",
                "Annotated",
                "Locating",
                "Inherited$Implementation",
                "Inherited$Subclass",
                "Inherited$Sibling")
            .file(
                ProviderSuite.YAML,
                """
            headers: x-ratelimit, ietf
            rules:
              export:   {match: none, limit: 3/h, except: role=admin}
              wide:     {match: none, limit: 100/h}
              by-route: {match: none, limit: 1/h, by: route}
              matched:  {match: /annotated/matched, limit: 4/h}
              blocked:  {match: [/annotated/free, /locating/*/*/health], limit: 0}
              dev-weir-it-app-rest-Annotated-overridden: {match: none, limit: 5/h}
              dev-weir-it-app-rest-Annotated-switchedOff: {match: none, mode: off}
            """);
    app = deployer.deploy(war);
  }

  private void assertFree(String path) {
    assertThat(app.get(path).statuses(6)).containsOnly(200);
    assertThat(app.get(path).send().weirHeaders()).isEmpty();
  }

  private static String ruleOf(Call call) {
    return call.send().header("RateLimit-Policy").split("\"", -1)[1];
  }

  @Test
  void aClassCountsEachMethodApart() {
    assertThat(app.get("/annotated/first").exhaust()).isEqualTo(2);
    assertThat(app.get("/annotated/second").exhaust()).isEqualTo(2);
    assertThat(app.call("HEAD", "/annotated/second").status()).isEqualTo(429);
  }

  @Test
  void aMethodReplacesItsClass() {
    assertThat(app.get("/annotated/own").exhaust()).isEqualTo(3);
  }

  @Test
  void noRateLimitLiftsTheClassAndTheFile() {
    assertFree("/annotated/free");
  }

  @Test
  void repeatedLimitsAllApplyAndARefusalCostsNothing() {
    assertThat(app.get("/annotated/repeated").user("ann").statuses(4))
        .containsExactly(200, 200, 429, 429);
    assertThat(app.get("/annotated/repeated").user("bob").exhaust()).isEqualTo(1);
  }

  @Test
  void costsAreWrittenAsInTheFile() {
    assertThat(app.get("/annotated/costly").exhaust()).isEqualTo(2);
    assertThat(app.get("/annotated/weighed").attribute("cost", "3").exhaust()).isEqualTo(3);
  }

  @Test
  void aFallbackIsWrittenAsInTheFile() {
    assertThat(app.get("/annotated/lighter").send().body()).isEqualTo("ok");

    Response response = app.get("/annotated/lighter").send();
    assertThat(response.body()).isEqualTo("degraded");
    assertThat(response.header("Weir-Fallback")).isEqualTo("proceed");
  }

  @Test
  void aVariableComesFromTheTemplate() {
    assertThat(app.get("/annotated/tenants/north").exhaust()).isEqualTo(1);
    assertThat(app.get("/annotated/tenants/south").exhaust()).isEqualTo(1);
    assertThat(app.get("/locating/small/x").exhaust()).isEqualTo(2);
    assertThat(app.get("/locating/small/%78").status()).isEqualTo(429);
    assertThat(app.get("/locating/small/x;v=2/one").status()).isEqualTo(429);
  }

  @Test
  void methodsThatUseOneRuleShareItsCountAndItsExceptions() {
    assertThat(app.get("/annotated/csv").status()).isEqualTo(200);
    assertThat(app.get("/annotated/pdf").exhaust()).isEqualTo(2);
    assertThat(app.get("/annotated/pdf").user("ann").role("admin").send().limit()).isEqualTo(100);
  }

  @Test
  void aRuleThatIsUsedAndMatchesChargesOnce() {
    assertThat(app.get("/annotated/matched").exhaust()).isEqualTo(4);
  }

  @Test
  void theRouteOfAUsedRuleIsTheMethod() {
    assertThat(app.get("/annotated/left").exhaust()).isEqualTo(1);
    assertThat(app.get("/annotated/right").exhaust()).isEqualTo(1);
  }

  @Test
  void limitsWithOneNameShareTheirCount() {
    assertThat(app.get("/annotated/sms").status()).isEqualTo(200);
    assertThat(app.get("/annotated/mail").exhaust()).isEqualTo(1);
    assertThat(ruleOf(app.get("/annotated/mail"))).isEqualTo("messages");
  }

  @Test
  void aRuleIsNamedAfterItsMethod() {
    assertThat(ruleOf(app.get("/annotated/named-after")))
        .isEqualTo(PREFIX + "Annotated-namedAfter");
    assertThat(ruleOf(app.get("/annotated/find"))).isEqualTo(PREFIX + "Annotated-find");
    assertThat(ruleOf(app.get("/annotated/find/7"))).isEqualTo(PREFIX + "Annotated-find-int");
  }

  @Test
  void theFileOverridesARuleByItsName() {
    assertThat(app.get("/annotated/overridden").exhaust()).isEqualTo(5);
    assertFree("/annotated/switched-off");
  }

  @Test
  void anInterfaceApplies() {
    assertThat(app.get("/interface").exhaust()).isEqualTo(2);
    assertThat(app.post("/interface").body("text/plain", "x").exhaust()).isEqualTo(3);
  }

  @Test
  void aSuperclassAppliesToEachSubclassApart() {
    assertThat(app.get("/subclass/inherited").exhaust()).isEqualTo(2);
    assertThat(app.get("/sibling/inherited").exhaust()).isEqualTo(2);
    assertThat(app.get("/subclass/overridden").exhaust()).isEqualTo(3);
  }

  @Test
  void aProxyHasTheLimitAndTheNameOfWhatItStandsFor(Deployer deployer) {
    App proxied =
        deployer.deploy(
            deployer
                .bareWar()
                .application("WeirFeature", "proxies")
                .property("weir.headers", "ietf"));

    assertThat(proxied.get("/bean").exhaust()).isEqualTo(2);
    assertThat(ruleOf(proxied.get("/bean"))).isEqualTo(PREFIX + "Inherited-Bean-get");
    assertThat(proxied.get("/remote").exhaust()).isEqualTo(2);
    assertThat(ruleOf(proxied.get("/remote"))).isEqualTo(PREFIX + "Inherited-Remote-get");
  }

  @Test
  void aLocatorCountsAllThatItLeadsTo() {
    assertThat(app.get("/locating/small/1").status()).isEqualTo(200);
    assertThat(app.get("/locating/small/1/one").exhaust()).isEqualTo(1);
    assertThat(app.get("/locating/small/2/one").exhaust()).isEqualTo(2);
    assertThat(app.get("/locating/large/1/one").exhaust()).isEqualTo(3);
    assertThat(app.get("/locating/with%20space/one").exhaust()).isEqualTo(6);
    assertFree("/locating/free/1/one");
  }

  @Test
  void ofTwoLocatorsThatMatchTheOneWithAnExpressionApplies() {
    for (String place : List.of("/locating/first/", "/locating/last/")) {
      assertThat(app.get(place + "1/one").exhaust()).isEqualTo(7);
      assertFree(place + "ann/one");
    }
  }

  @Test
  void theNearestLocatorApplies() {
    assertThat(app.get("/locating/deep/plain/one").exhaust()).isEqualTo(2);
    assertThat(app.get("/locating/deep/nearer/plain").exhaust()).isEqualTo(5);
  }

  @Test
  void aSubResourceReplacesItsLocator() {
    assertThat(app.get("/locating/small/3/own").exhaust()).isEqualTo(4);
    assertFree("/locating/small/3/health");
  }

  @Test
  void aSubResourceMayAppearAtRunTime() {
    assertThat(app.get("/locating/surprise").exhaust()).isEqualTo(2);
  }
}
