package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Platform;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Jersey on the JDK's HTTP server, whose requests do not show their address. */
class Jersey3JdkIT {
  @RegisterExtension static final Platform PLATFORM = Platform.provider(Container.JERSEY_3_JDK);

  @Test
  void callersAreCountedByTheirAddress(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .application("Authentication", "Shops")
            .file(
                "/WEB-INF/classes/weir.yaml",
                """
            rules:
              address: {match: /shops/*/address, limit: 1/h}
              user:    {match: /shops/*/user,    limit: 1/h, by: user}
              blocked: {match: /shops/*/blocked ip=127.0.0.1, limit: 0}
            """);
    App app = deployer.deploy(war);

    assertThat(app.get("/shops/a/address").statuses(2)).containsExactly(200, 429);
    assertThat(app.get("/shops/a/user").statuses(2)).containsExactly(200, 429);
    assertThat(app.get("/shops/a/user").user("ann").exhaust()).isEqualTo(1);
    assertThat(app.get("/shops/a/blocked").status()).isEqualTo(429);
  }
}
