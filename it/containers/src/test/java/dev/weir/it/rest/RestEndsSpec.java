package dev.weir.it.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import dev.weir.it.http.EndsSpec;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways to end that only JAX-RS has. */
abstract class RestEndsSpec extends EndsSpec {
  @Override
  protected War war(Deployer deployer) {
    return deployer
        .bareWar()
        .application(
            "WeirFeature",
            "Authentication",
            "Endings",
            "Endings$Deaf",
            "Endings$Mapper",
            "Endings$Watcher",
            "Endings$Control");
  }

  @ParameterizedTest
  @CsvSource({
    "empty, 204",
    "async-at-once, 200",
    "async-stream, 200",
    "async-unmapped, " + FAILED,
    "cancelled, 503",
    "stage, 200",
    "stage-at-once, 200",
    "stage-failed, " + FAILED
  })
  void aMethodEndsAs(String way, String outcome) throws IOException {
    assertEnds(way, outcome);
  }

  @Test
  void anAsyncAnswerEndsWithoutItsClient() throws IOException {
    assertAbandonedEnds("async", "202|CLIENT_GONE");
  }

  @Test
  void sseEndsWhenItsSinkIsClosed() throws IOException {
    assertThat(assertEnds("sse", "200")).contains("first", "done");
  }

  @Test
  void sseEndsWhenItsClientHasGone() throws IOException {
    assertAbandonedEnds("sse-flood", "CLIENT_GONE");
  }

  @Test
  void aSlotComesBackWhenOnlyWeirSeesThatTheClientHasGone() throws IOException {
    assertAbandonedEnds("sse-deaf", "CLIENT_GONE");

    app.awaitLoad("");
  }

  @ParameterizedTest
  @CsvSource({"intruder, 401", "forger, 401", "blocked, 429"})
  void aRequestThatIsTurnedAwayEndsToo(String user, int status) {
    assertThat(app.get("/ends/plain").user(user).header("Test-Journal", user).status())
        .isEqualTo(status);

    assertThat(journalOf(user, 1)).containsExactly("end " + status);
  }
}
