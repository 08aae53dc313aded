package dev.weir.it.http;

import static dev.weir.testing.Eventually.until;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.HastyClient;
import dev.weir.it.harness.Held;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Slots, queues, breakers and bandwidth. A request picks its rule with a header. */
@TestInstance(PER_CLASS)
public abstract class OverloadSpec {
  private static final List<String> FAILURES =
      List.of("unavailable", "unmapped", "error", "timeout", "broken-stream");

  private static final String BREAKER =
      "concurrency: 1, breaker: {minimum-calls: 1, failure-rate: 1%, open-for: 1h}";

  private static final String RULES =
      """
      rules:
        blocked: {match: user=blocked, limit: 0}
      """
          + rule("one", "concurrency: 1")
          + rule("two", "concurrency: 2")
          + rule("queue", "concurrency: 1, wait: 1h, queue: 2")
          + rule("both", "limit: 10/h, concurrency: 1, wait: 1h, queue: 1")
          + rule("each", "by: user, concurrency-per-client: 1, concurrency: 9")
          + rule("lease", "concurrency-per-client: 1")
          + rule("loan", "limit: 1/h, count: 401")
          + rule("downloads", BREAKER)
          + rule("uploads", BREAKER)
          + rule("refusals", BREAKER)
          + rule("slowed", "by: user, bandwidth: 200kB/s, concurrency: 9")
          + FAILURES.stream().map(way -> rule(way, BREAKER)).collect(joining());

  private App app;

  private static String rule(String name, String keys) {
    return "  %s: {match: header:Test-Rule=%s, %s}\n".formatted(name, name, keys);
  }

  protected War war(Deployer deployer) {
    return deployer.bareWar().endings();
  }

  @BeforeAll
  void deploy(Deployer deployer) {
    app = deployer.deploy(war(deployer).file("/WEB-INF/classes/weir.yaml", RULES));
  }

  private Call call(String rule, String way) {
    return app.get("/ends/" + way).header("Test-Rule", rule);
  }

  private Held send(Call call) throws IOException {
    return new Held(app, call);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "plain",
        "async",
        "stream",
        "mapped",
        "unmapped",
        "error",
        "timeout",
        "broken-stream"
      })
  void aSlotIsHeldUntilTheEndAndThenComesBack(String way) throws IOException {
    Held held = send(call("one", way)).started();

    Response refusal = call("one", "now").send();
    assertThat(refusal.status()).isEqualTo(503);
    assertThat(refusal.retryAfter()).isPositive();

    held.drain();
    app.awaitLoad("");
    assertThat(call("one", "now").status()).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "async", "stream", "flood"})
  void anAbandonedRequestKeepsItsSlotOnlyWhileItsWorkGoesOn(String way) throws IOException {
    Held held = send(call("one", way)).started();
    app.awaitLoad("one 1+0");

    held.abandon(true);

    app.awaitLoad("");
  }

  @Test
  void threeAsyncRequestsInTurnPassTwoSlots() throws IOException {
    for (int i = 0; i < 3; i++) {
      assertThat(send(call("two", "async")).started().release().status()).isEqualTo(202);
    }
  }

  /** The application answers 409 to a request that overlaps with the work of the one before. */
  @ParameterizedTest
  @ValueSource(strings = {"one", "lease", "loan"})
  void oneRequestAfterAnotherIsNeverRefusedAndNeverOverlaps(String rule) throws IOException {
    String before = "nothing";
    for (String way : HastyClient.LINGERING) {
      assertThat(HastyClient.status(call(rule, "linger/" + way)))
          .as("after " + before)
          .isLessThan(400);
      before = way;
    }
    assertThat(call(rule, "linger/empty").status()).isEqualTo(204);
  }

  @ParameterizedTest
  @ValueSource(strings = {"one", "lease"})
  void aHeadOfAnEventStreamHoldsNoSlot(String rule) throws IOException {
    Call head =
        app.call("HEAD", "/ends/sse")
            .header("Test-Rule", rule)
            .header("Test-Journal", "head" + rule);
    try {
      assertThat(HastyClient.status(head)).isEqualTo(200);
      assertThat(HastyClient.status(head)).isEqualTo(200);
      app.awaitLoad("");
    } finally {
      app.release("head" + rule);
    }
  }

  @Test
  void waitersAreServedInOrderAndOneTooManyIsRefused() throws IOException {
    Held first = send(call("queue", "async")).started();
    Held second = send(call("queue", "plain"));
    app.awaitLoad("queue 1+1");
    Held third = send(call("queue", "plain"));
    app.awaitLoad("queue 1+2");
    assertThat(call("queue", "now").status()).isEqualTo(503);

    assertThat(first.release().status()).isEqualTo(202);
    second.started();
    assertThat(third.hasStarted()).isFalse();
    assertThat(second.release().status()).isEqualTo(200);
    assertThat(third.started().release().status()).isEqualTo(200);
  }

  @Test
  void aWaiterIsChargedOnceAndARefusedRequestNotAtAll() throws IOException {
    Held first = send(call("both", "plain")).started();
    Held second = send(call("both", "plain"));
    app.awaitLoad("both 1+1");
    assertThat(call("both", "now").statuses(3)).containsOnly(503);

    assertThat(first.release().remaining()).isEqualTo(9);
    assertThat(second.release().remaining()).isEqualTo(8);
    assertThat(call("both", "now").send().remaining()).isEqualTo(7);
  }

  @ParameterizedTest
  @ValueSource(strings = {"async", "error"})
  void eachClientHasItsOwnRequestsInFlight(String way) throws IOException {
    Call again = call("each", "now").user(way);
    Held held = send(call("each", way).user(way)).started();

    assertThat(again.status()).isEqualTo(429);
    assertThat(call("each", "now").user("not-" + way).status()).isEqualTo(200);

    held.drain();
    until("the lease is back", () -> again.status() == 200);
  }

  @ParameterizedTest
  @FieldSource("FAILURES")
  void aFailureOpensTheBreaker(String way) throws IOException {
    assertIsClosed(way);

    send(call(way, way)).started().drain();
    app.awaitLoad("");

    Response refusal = call(way, "now").send();
    assertThat(refusal.status()).isEqualTo(503);
    assertThat(refusal.retryAfter()).isGreaterThan(3000);
  }

  @Test
  void abortedDownloadsAreNoFailures() throws IOException {
    for (int i = 0; i < 20; i++) {
      send(call("downloads", "flood")).started().abandon(i % 2 == 0);
      assertIsClosed("downloads");
    }
  }

  @ParameterizedTest
  @CsvSource({"upload, true", "upload, false", "upload-stream, true", "upload-stream, false"})
  void abortedUploadsAreNoFailures(String way, boolean resets) throws IOException {
    Held held =
        send(
            app.post("/ends/" + way)
                .header("Test-Rule", "uploads")
                .header("Content-Type", "text/plain")
                .bodyBegins("the first bytes", 1_000_000));
    app.awaitLoad("uploads 1+0");

    held.abandon(resets);

    assertIsClosed("uploads");
  }

  @Test
  void refusalsAreNoFailures() throws IOException {
    Held held = send(call("refusals", "mapped")).started();
    assertThat(call("refusals", "now").statuses(3)).containsOnly(503);
    assertThat(held.release().status()).isEqualTo(409);
    app.awaitLoad("");
    assertThat(call("refusals", "now").user("blocked").status()).isEqualTo(429);

    assertIsClosed("refusals");
  }

  /** A breaker hears of a request before its slot is free. */
  private void assertIsClosed(String rule) {
    app.awaitLoad("");
    assertThat(call(rule, "now").status()).isEqualTo(200);
    app.awaitLoad("");
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "writer"})
  void aBodyIsSlowedAndUnchanged(String way) {
    assertSlowed(way);
  }

  @Test
  void anAsyncBodyIsSlowedAndUnchanged() {
    assertSlowed("async");
  }

  /** From a servlet that is non-blocking output, and from a resource SSE. */
  @Test
  void aBodyInPiecesIsSlowedAndUnchanged() {
    assertSlowed("pieces");
  }

  private void assertSlowed(String way) {
    Call download = app.get("/download/" + way).user(way);
    Response free = download.send();
    assertThat(free.body().codePoints().filter(Character::isSupplementaryCodePoint)).hasSize(8000);

    long start = System.nanoTime();
    Response slowed = download.header("Test-Rule", "slowed").send();

    // Of 80 kB, the first 20 go at once and the last 10 may be left for the next response.
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(245));
    assertThat(slowed.body().equals(free.body())).as("the body is the same").isTrue();
    assertThat(slowed.header("Content-Type")).isEqualTo(free.header("Content-Type"));
  }

  @Test
  void aSlowedBodyStopsWaitingWhenItsClientHasGone() throws IOException {
    send(app.get("/download/rows").user("gone").header("Test-Rule", "slowed"))
        .answering()
        .abandon(true);

    app.awaitLoad(""); // The whole body would take eight minutes.
  }

  @Test
  void theCheckAfterEachTestSeesAHeldSlot() throws IOException {
    Held held = send(call("one", "async")).started();

    assertThat(app.load()).isEqualTo("one 1+0");

    held.drain();
  }
}
