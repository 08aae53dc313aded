package dev.weir.it.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.Test;

/** A rule whose paths lie outside the JAX-RS application's. */
abstract class ApplicationPathSpec {
  private static War war(Deployer deployer) {
    return deployer
        .bareWar()
        .applicationOn("/api", true, "WeirFeature", "OkResource")
        .yaml("rules: {orders: {match: /orders/*, limit: 1/h}}");
  }

  @Test
  void itStopsTheStartOfAProviderAlone(Deployer deployer) {
    assertThat(deployer.failureOf(war(deployer)))
        .contains("the JAX-RS application is mapped to /api/*", "\"/api/orders/*\"");
  }

  @Test
  void itIsTheFiltersWhereThereIsOne(Deployer deployer) {
    War war = war(deployer).weirFilterOn("/orders/*", "weir").okServlet("/orders/*");

    assertThat(deployer.deploy(war).get("/orders/1").statuses(2)).containsExactly(200, 429);
  }
}
