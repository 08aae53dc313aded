package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Platform;
import dev.weir.it.harness.Rest;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** CXF where the provider starts without a servlet context, as under Spring Boot. */
@Tag("matrix")
class CxfWithoutInitializerIT {
  @RegisterExtension
  static final Platform PLATFORM = Platform.provider(Container.TOMCAT_10, Rest.CXF_4_1);

  private static War war(Deployer deployer, String feature) {
    return deployer.bareWar().withoutProviderInitializer().application(feature, "OkResource");
  }

  private static void assertFails(App app, String unused) {
    assertThat(app.get("/a").statuses(2)).containsOnly(500);
    assertThat(app.log()).contains("so it cannot use " + unused, "new WeirFeature(weir)");
  }

  @Test
  void anUnreadRulesFileFailsRequests(Deployer deployer) {
    War war = war(deployer, "WeirFeature").yaml("limit: 1/h");

    assertFails(deployer.deploy(war), "/WEB-INF/weir.yaml");
  }

  @Test
  void soDoesAnUnreadContextParam(Deployer deployer) {
    War war = war(deployer, "WeirFeature").contextParam("weir.limit", "1/h");

    assertFails(deployer.deploy(war), "the context-param weir.limit");
  }

  @Test
  void soDoesASecondWeir(Deployer deployer) {
    War war = war(deployer, "WeirFeature").weirFilter("weir", "limit=9/h");

    assertFails(deployer.deploy(war), "the Weir that the application has");
  }

  @Test
  void propertiesWorkWithoutAWarning(Deployer deployer) {
    App app = deployer.deploy(war(deployer, "WeirFeature").property("weir.limit", "1/h"));

    assertThat(app.get("/a").statuses(2)).containsExactly(200, 429);
    assertThat(app.log()).doesNotContain("no servlet context");
  }

  @Test
  void propertiesMayOverrideWhatIsNotRead(Deployer deployer) {
    War war =
        war(deployer, "WeirFeature")
            .yaml("limit: 9/h")
            .contextParam("weir.limit", "9/h")
            .property("weir.config", "none")
            .property("weir.limit", "1/h");

    assertThat(deployer.deploy(war).get("/a").statuses(2)).containsExactly(200, 429);
  }

  @Test
  void aGivenWeirNeedsNoContext(Deployer deployer) {
    App app = deployer.deploy(war(deployer, "new WeirFeature(weir)").yaml("limit: 9/h"));

    assertThat(app.get("/a").exhaust()).isEqualTo(2);
  }
}
