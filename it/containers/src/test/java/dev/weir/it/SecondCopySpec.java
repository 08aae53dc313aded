package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Rest;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.Test;

/** A WAR in a container that has all of Weir, and Jersey, on its own class path. */
abstract class SecondCopySpec {
  private static final String TOKEN = "a-token-for-the-console";

  private static War war(Deployer deployer) {
    return deployer
        .bareWar()
        .discovering()
        .weirFilter("weir")
        .yaml("rules: {page: {match: /page, limit: 1/h}}")
        .okServlet("/page");
  }

  @Test
  void theWarsOwnCopyDoesAllTheWork(Deployer deployer) {
    War war =
        war(deployer)
            .runtime(Rest.JERSEY_3)
            .applicationOn("/api", true, "Shops")
            .console("MetricsServlet", "/metrics/*", "token=" + TOKEN);
    App app = deployer.deploy(war);

    assertThat(app.get("/page").statuses(2)).containsExactly(200, 429);
    assertThat(app.get("/api/shops/a/annotated").statuses(2)).containsExactly(200, 429);
    assertThat(app.get("/metrics/").header("Authorization", "Bearer " + TOKEN).send().body())
        .contains("rule=\"page\"", "Shops");
  }

  @Test
  void aWarWithoutTheProviderDoesNotGetTheContainers(Deployer deployer) {
    App app = deployer.deploy(withJerseyAlone(war(deployer), "Plain"));

    assertThat(app.get("/page").statuses(2)).containsExactly(200, 429);
    assertThat(app.get("/api/plain").status()).isEqualTo(200);
  }

  @Test
  void soItsAnnotationsStopTheStart(Deployer deployer) {
    assertThat(deployer.failureOf(withJerseyAlone(war(deployer), "Shops")))
        .contains("Put weir-jaxrs-provider in WEB-INF/lib");
  }

  /** The container's Jersey, which finds the container's provider. */
  private static War withJerseyAlone(War war, String resource) {
    return war.xml(
        """
        <servlet><servlet-name>rest</servlet-name>
        <servlet-class>org.glassfish.jersey.servlet.ServletContainer</servlet-class>
        <init-param><param-name>jersey.config.server.provider.classnames</param-name>
        <param-value>dev.weir.it.app.rest.%s</param-value></init-param>
        <load-on-startup>1</load-on-startup></servlet>
        <servlet-mapping><servlet-name>rest</servlet-name><url-pattern>/api/*</url-pattern></servlet-mapping>
        """
            .formatted(resource));
  }
}
