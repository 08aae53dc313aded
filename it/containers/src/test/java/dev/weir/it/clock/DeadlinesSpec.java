package dev.weir.it.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Held;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiters, slow calls and probes, as time passes. A request picks its rule with a header. */
@TestInstance(PER_CLASS)
abstract class DeadlinesSpec {
  private static final String RULES =
      """
      rules:
        queue: {match: header:Test-Rule=queue, concurrency: 1, wait: 10s}
        plain: {match: header:Test-Rule=plain, %1$s}
        async: {match: header:Test-Rule=async, %1$s}
        early: {match: header:Test-Rule=early, %1$s}
        late:  {match: header:Test-Rule=late user=ann, %1$s}
        upload: {match: header:Test-Rule=upload, %1$s}
        probe: {match: header:Test-Rule=probe, %1$s}
      """
          .formatted(
              "concurrency: 9, breaker: {slow-call: 2s, minimum-calls: 1, failure-rate: 1%,"
                  + " open-for: 30s, probes: 1}");

  private App app;
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");

  @BeforeAll
  void deploy(Deployer deployer) {
    app = deployer.deploy(deployer.bareWar().endings().fakeClock().yaml(RULES));
  }

  private Call call(String rule, String way) {
    return app.get("/ends/" + way).user("ann").header("Test-Rule", rule);
  }

  private Held send(String rule, String way) throws IOException {
    return new Held(app, call(rule, way));
  }

  private void pass(int seconds) {
    now = now.plusSeconds(seconds);
    app.setClock(now);
  }

  @Test
  void aWaiterIsRefusedAtItsDeadline() throws IOException {
    Held holder = send("queue", "async").started();
    Held waiter = send("queue", "now");
    app.awaitLoad("queue 1+1");

    pass(9);
    assertThat(app.load()).isEqualTo("queue 1+1");
    pass(1);

    assertThat(waiter.answer().status()).isEqualTo(503);
    holder.drain();
  }

  @Test
  void aSlotThatIsFreedAsItsWaiterGivesUpIsNotLost() throws IOException {
    for (int i = 0; i < 10; i++) {
      Held holder = send("queue", "async").started();
      Held waiter = send("queue", "now");
      app.awaitLoad("queue 1+1");

      pass(10);
      holder.drain();

      assertThat(waiter.answer().status()).isIn(200, 503);
      app.awaitLoad("");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "async"})
  void aSlowCallOpensTheBreakerBeforeItReturns(String way) throws IOException {
    Held slow = send(way, way).started();

    pass(1);
    assertThat(call(way, "now").status()).isEqualTo(200);
    pass(1);

    assertThat(call(way, "now").status()).isEqualTo(503);
    assertThat(slow.release().status()).isIn(200, 202);
  }

  /** The provider decides one rule before the application's filters, and one after them. */
  @ParameterizedTest
  @ValueSource(strings = {"early", "late"})
  void aBodyThatHasBegunMayTakeAnyTime(String rule) throws IOException {
    assertIsNoSlowCall(rule, "stream");
  }

  @ParameterizedTest
  @CsvSource({"slow-bytes, application/octet-stream", "slow-text, text/plain"})
  void anUploadMayTakeAnyTime(String way, String type) throws IOException {
    assertUploadIsNoSlowCall(way, type);
  }

  @Test
  void aFormMayTakeAnyTime() throws IOException {
    assertUploadIsNoSlowCall("slow-form", "application/x-www-form-urlencoded");
  }

  private void assertUploadIsNoSlowCall(String way, String type) throws IOException {
    Call upload =
        app.post("/ends/" + way).header("Test-Rule", "upload").header("Content-Type", type);
    Held sender = new Held(app, upload.bodyBegins("name=a", 8)).started();

    pass(10);

    assertThat(call("upload", "now").status()).isEqualTo(200);
    assertThat(sender.sendRest("nn").status()).isEqualTo(200);
    app.awaitLoad("");
    assertThat(call("upload", "now").status()).isEqualTo(200);
  }

  @Test
  void sseMayTakeAnyTime() throws IOException {
    assertIsNoSlowCall("early", "sse");
  }

  private void assertIsNoSlowCall(String rule, String way) throws IOException {
    Held reader = send(rule, way).started().answering();

    pass(10);

    assertThat(call(rule, "now").status()).isEqualTo(200);
    reader.drain();
    app.awaitLoad("");
    assertThat(call(rule, "now").status()).isEqualTo(200);
  }

  @Test
  void onlyAProbeThatIsAnsweredClosesTheBreaker() throws IOException {
    Held old = send("probe", "plain").started();
    send("probe", "unavailable").drain();
    app.awaitLoad("probe 1+0");
    assertThat(call("probe", "now").send().retryAfter()).isEqualTo(30);

    pass(30);
    Held abandoned = send("probe", "flood").started();
    old.drain();
    app.awaitLoad("probe 1+0");
    assertThat(call("probe", "now").status()).as("after a call that was no probe").isEqualTo(503);

    abandoned.abandon(true);
    app.awaitLoad("");
    Held streaming = send("probe", "stream").started();
    assertThat(call("probe", "now").status()).as("during the next probe").isEqualTo(503);

    pass(2);
    assertThat(call("probe", "now").statuses(3)).containsOnly(200);
    streaming.drain();
  }
}
