package dev.weir.it.servlet;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.HastyClient;
import dev.weir.it.harness.War;
import dev.weir.it.http.EndsSpec;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** With two filters on every dispatch, of which only the outer one reports. */
abstract class ServletEndsSpec extends EndsSpec {
  @Override
  protected War war(Deployer deployer) {
    return deployer
        .bareWar()
        .weirFilter("outer")
        .filter("JournalFilter")
        .everyDispatcher()
        .weirFilter("inner")
        .servlet("EndingServlet", "/ends/*");
  }

  @Test
  void aSecondStartOfAsyncKeepsTheRequestOpen() throws IOException {
    assertEnds("async-twice", "202");
  }

  @Test
  void theContainerLogsNothingWhenAHeadsEndlessBodyIsStopped(Deployer deployer) throws IOException {
    App one = deployer.deploy(deployer.bareWar().endings().yaml("concurrency: 1"));

    assertThat(HastyClient.status(one.call("HEAD", "/ends/endless"))).isEqualTo(200);
    until("it is stopped", () -> one.log().contains("The endless body is stopped"));
    assertThat(one.get("/ends/now").statuses(5)).containsOnly(200);

    assertThat(one.log()).doesNotContain("the response to a HEAD");
  }
}
