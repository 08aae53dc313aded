package dev.weir.it.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.Test;

/** How the feature comes into an application, gets its settings and leaves. */
abstract class RegistrationSpec {
  private static War war(Deployer deployer, String... parts) {
    return deployer.bareWar().application(parts);
  }

  /** A WAR whose store logs when it is opened and closed. */
  static War talking(War war) {
    return war.talkingStore().file(ProviderSuite.YAML, "{store: talking, limit: 1/h}");
  }

  @Test
  void theFeatureIsFoundByItself(Deployer deployer) {
    App app = deployer.deploy(war(deployer, "Shops"));

    assertThat(app.get("/shops/a/annotated").exhaust()).isEqualTo(1);
  }

  @Test
  void registeringItTwiceDoesNoHarm(Deployer deployer) {
    App app =
        deployer.deploy(
            war(deployer, "WeirFeature", "new WeirFeature()", "Shops")
                .property("weir.limit", "3/h"));

    assertThat(app.get("/shops/a/b").send().remaining()).isEqualTo(2);
    assertThat(app.get("/shops/a/b").exhaust()).isEqualTo(2);
    assertThat(app.get("/shops/a/b").send().body()).contains("\"default\"");
  }

  @Test
  void itTakesAWeirThatJavaCodeHasBuilt(Deployer deployer) {
    App app = deployer.deploy(war(deployer, "new WeirFeature(weir)", "Shops"));

    assertThat(app.get("/shops/a/b").exhaust()).isEqualTo(2);
  }

  @Test
  void aPropertyWinsOverTheFile(Deployer deployer) {
    War war =
        war(deployer, "WeirFeature", "Shops")
            .file(ProviderSuite.YAML, "rules: {all: {match: /*, limit: 1/h}}")
            .property("weir.rules.all.limit", "3/h");

    assertThat(deployer.deploy(war).get("/shops/a/b").exhaust()).isEqualTo(3);
  }

  @Test
  void aWrongPropertyIsNamed(Deployer deployer) {
    War war = war(deployer, "WeirFeature", "Shops").property("weir.limt", "3/h");

    assertThat(deployer.failureOf(war)).contains("property weir.limt", "Did you mean \"limit\"");
  }

  @Test
  void aRuleForHeadAppliesWhereAGetMethodAnswers(Deployer deployer) {
    String rules = "rules: {head: {match: HEAD /shops/*, limit: 1/h}}";
    App app =
        deployer.deploy(war(deployer, "WeirFeature", "Shops").file(ProviderSuite.YAML, rules));

    assertThat(app.call("HEAD", "/shops/a/b").statuses(2)).containsExactly(200, 429);
    assertThat(app.get("/shops/a/b").status()).isEqualTo(200);
  }

  @Test
  void messagesWithoutAFilterStopTheStart(Deployer deployer) {
    War war = war(deployer, "WeirFeature", "Shops").property("weir.messages", "3/h");

    assertThat(deployer.failureOf(war)).contains("property weir.messages", "WeirFilter");
  }

  @Test
  void anApplicationWithoutRulesIsWarned(Deployer deployer) {
    App app = deployer.deploy(war(deployer, "WeirFeature", "OkResource"));

    assertThat(app.get("/a").statuses(2)).containsOnly(200);
    assertThat(app.log()).containsOnlyOnce("has no rules");
  }

  @Test
  void weirClosesWhenTheApplicationStops(Deployer deployer) {
    App app = deployer.deploy(talking(war(deployer, "WeirFeature", "Shops")));
    assertThat(app.get("/shops/a/b").status()).isEqualTo(200);
    assertThat(app.log()).containsOnlyOnce("store is open").doesNotContain("store is closed");

    app.undeploy();

    assertThat(app.log()).containsOnlyOnce("store is closed");
  }

  @Test
  void weirClosesWhenTheApplicationDoesNotStart(Deployer deployer) {
    String log = deployer.failureOf(talking(war(deployer, "WeirFeature", "Wrong$Limit")));

    assertThat(log).containsOnlyOnce("store is closed");
  }
}
