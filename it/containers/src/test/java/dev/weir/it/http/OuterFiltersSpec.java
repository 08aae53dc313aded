package dev.weir.it.http;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.HastyClient;
import dev.weir.it.harness.Held;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What filters in front of Weir, error pages and the container do to a request. */
@TestInstance(PER_CLASS)
abstract class OuterFiltersSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            deployer
                .bareWar()
                .everyDispatcher()
                .filter("OuterFilter")
                .endings()
                .xml("<error-page><location>/ends/now</location></error-page>")
                .yaml(
                    """
                    rules:
                      s200: {match: header:Counts=200, by: header:Who, limit: 1/h, count: 200, ban: 1d}
                      s401: {match: header:Counts=401, by: header:Who, limit: 1/h, count: 401, ban: 1d}
                      s500: {match: header:Counts=500, by: header:Who, limit: 1/h, count: 500, ban: 1d}
                      slot: {match: POST /ends/upload, concurrency: 1, concurrency-per-client: 1}
                      body: {match: POST /ends/upload, by: json:/name, limit: 100/h}
                    """));
    app.release("at-once");
  }

  private Call call(String way, int counts, String who) {
    return app.get("/ends/" + way).header("Counts", "" + counts).header("Who", who);
  }

  /** A JAX-RS runtime may have answered for good before the filter or the error page could. */
  @ParameterizedTest
  @CsvSource({
    "unmapped, nothing,    500",
    "error,    nothing,    500",
    "unmapped, catch-401,  401|500",
    "unmapped, catch-200,  200|500",
    "unmapped, error-page, 401|500",
    "mapped,   error-page, 401|409",
    "timeout,  error-page, 401|503",
    "now,      rewrite,    401|200",
    "now,      throw,      500|200",
    "now,      disguise,   401"
  })
  void countGoesByTheStatusThatWasSent(String way, String deed, String statuses)
      throws IOException {
    for (int counts : List.of(200, 401, 500)) {
      Call call = call(way, counts, way + deed).header("Test-Journal", "at-once");
      int sent = HastyClient.status(call.header("Test-Outer", deed));
      assertThat("" + sent).matches(statuses);

      assertThat(call("now", counts, way + deed).status())
          .as("after a %d under count: %d", sent, counts)
          .isEqualTo(sent == counts ? 429 : 200);
    }
  }

  @Test
  void aClientThatHangsUpIsCountedByTheStatusToo() throws IOException {
    new Held(app, call("flood", 200, "gone")).started().abandon(true);
    new Held(app, call("flood", 401, "gone")).started().abandon(true);

    until("it is banned", () -> call("now", 200, "gone").send().retryAfter() > 80_000);
    until("the permit is back", () -> call("now", 401, "gone").status() == 200);
  }

  @Test
  void aStreamThatThrowsLosesNoSlot() {
    Call post = app.post("/ends/upload").body("application/json", "{\"name\": \"ann\"}");

    assertThat(post.header("Test-Outer", "unreadable").statuses(2)).containsOnly(500);

    assertThat(post.status()).isEqualTo(200);
  }
}
