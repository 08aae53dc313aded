package dev.weir.it.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import org.junit.jupiter.api.Test;

/** The application's own code and its Weir. */
abstract class JavaApiSpec {
  private static final String RULES =
      """
      rules:
        pages: {match: /*,   limit: 3/h}
        sms:   {match: none, limit: 2/h}
      """;

  @Test
  void codeReachesTheWeirOfItsOwnApplication(Deployer deployer) {
    App shop = deployer.deploy(RULES);
    App other = deployer.deploy(RULES);

    assertThat(shop.get("/").exhaust()).isEqualTo(3);
    assertThat(shop.acquire("sms", "ann")).isEqualTo("allowed, 1 left");
    assertThat(shop.acquire("sms", "ann")).isEqualTo("allowed, 0 left");
    assertThat(shop.acquire("sms", "ann")).isEqualTo("refused, 0 left");
    assertThat(shop.acquire("sms", "bob")).isEqualTo("allowed, 1 left");

    assertThat(other.get("/").exhaust()).isEqualTo(3);
    assertThat(other.acquire("sms", "ann")).isEqualTo("allowed, 1 left");
  }

  @Test
  void aFilterRegisteredInCodeUsesTheWeirThatItIsGiven(Deployer deployer) {
    App app = deployer.deploy(deployer.bareWar().listener("RegisteringListener").okServlet("/*"));

    assertThat(app.get("/").exhaust()).isEqualTo(2);
    assertThat(app.acquire("coded", "ann")).isEqualTo("allowed, 1 left");
  }
}
