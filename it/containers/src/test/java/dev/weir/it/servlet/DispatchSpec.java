package dev.weir.it.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A rule charges a request once, though the filter is mapped for every dispatcher. */
@TestInstance(PER_CLASS)
abstract class DispatchSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .yaml(
                """
                exempt: /dispatch/exempt
                rules:
                  all:   {match: /*, except: /dispatch/except, by: header:X-Key, limit: 10/h}
                  inner: {match: /inner, by: header:X-Key, limit: 2/h}
                  never: {match: [/blocked, /error], limit: 0}
                """)
            .filter("CorsFilter")
            .everyDispatcher()
            .weirFilter("weir")
            .okServlet("/*")
            .servlet("DispatchingServlet", "/dispatch/*")
            .xml("<error-page><location>/error</location></error-page>");
    app = deployer.deploy(war);
  }

  /** A call from a client that makes no other. */
  private Call dispatch(String rest) {
    return app.get("/dispatch" + rest).header("X-Key", rest);
  }

  @ParameterizedTest
  @CsvSource({
    "forward, 200",
    "include, 200",
    "async-dispatch, 200",
    "async-complete, 200",
    "send-error, 409",
    "throw, 500",
    "reset, 200"
  })
  void tenRequestsPassWithOneSetOfHeaders(String by, int status) {
    Call call = dispatch("?to=/target&by=" + by);

    for (int remaining = 9; remaining >= 0; remaining--) {
      Response response = call.send();
      assertThat(response.status()).isEqualTo(status);
      assertThat(response.remaining()).isEqualTo(remaining);
    }
    assertThat(call.status()).isEqualTo(429);
  }

  @ParameterizedTest
  @ValueSource(strings = {"forward", "async-dispatch"})
  void aDispatchMeetsTheRulesOfItsTarget(String by) {
    Call call = dispatch("?to=/inner&by=" + by);

    assertThat(call.exhaust()).isEqualTo(2);
    assertThat(call.send().limit()).isEqualTo(2);
    assertThat(app.get("/").header("X-Key", "?to=/inner&by=" + by).send().remaining())
        .as("the first handler ran each time, so its rule keeps the charges")
        .isEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"forward", "async-dispatch"})
  void aRefusalAtTheTargetIsAsCompleteAsAnyOther(String by) {
    Response response =
        dispatch("?to=/blocked&by=" + by).header("Origin", "https://shop.example").send();

    assertThat(response.status()).isEqualTo(429);
    assertThat(response.body()).contains("\"never\"");
    assertThat(response.header("Content-Type")).startsWith("application/problem+json");
    assertThat(response.header("Cache-Control")).isEqualTo("no-store");
    assertThat(response.header("Access-Control-Allow-Origin")).isEqualTo("https://shop.example");
    assertThat(response.list("Access-Control-Expose-Headers"))
        .contains("X-Trace", "X-RateLimit-Limit")
        .doesNotHaveDuplicates();
    assertThat(response.header("Date")).isNotNull();
  }

  @Test
  void anIncludeOrAnErrorPageIsNeverRefused() {
    assertThat(dispatch("?by=include&to=/blocked").send().body()).isEqualTo("ok");
    assertThat(dispatch("?by=send-error").send().body()).isEqualTo("ok");
  }

  @Test
  void exemptAndExceptHoldForTheWholeRequest() {
    assertThat(dispatch("/exempt?by=forward&to=/blocked").status()).isEqualTo(200);
    assertThat(dispatch("/except?by=forward&to=/target").statuses(11)).containsOnly(200);
  }
}
