package dev.weir.it.http;

import static dev.weir.it.harness.Deployer.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a refused client receives, from a program, a browser or a script on another origin. */
@TestInstance(PER_CLASS)
abstract class RefusalsSpec {
  private static final String ORIGIN = "https://shop.example";

  private App app;
  private Call refused;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            """
            rules:
              spent:     {match: /spent/*,   limit: 1/h, by: header:X-Key}
              blocked:   {match: /blocked,   limit: 0}
              hourly:    {match: /both,      limit: 1/h}
              daily:     {match: /both,      limit: 1/d}
              cors:      {match: /cors,      limit: 1/h}
              preflight: {match: /preflight, limit: 2/h}
            """);
    refused = app.get("/spent").header("X-Key", SECRET);
    refused.exhaust();
  }

  @Test
  void aProblemDocumentNamesTheRule() {
    Response response = refused.send();

    assertThat(response.status()).isEqualTo(429);
    assertThat(response.header("Content-Type")).startsWith("application/problem+json");
    assertThat(response.header("Cache-Control")).isEqualTo("no-store");
    assertThat(response.header("Weir-Fallback")).isNull();
    assertThat(response.retryAfter()).isBetween(3000L, 3600L);
    assertThat(response.body().replaceAll("\\s", ""))
        .startsWith("{")
        .contains("\"type\":\"https://iana.org/assignments/http-problem-types#quota-exceeded\"")
        .contains("\"title\":\"", "\"detail\":\"", "\"status\":429", "\"rule\":\"spent\"")
        .contains("\"violated-policies\":[\"spent\"]")
        .endsWith("}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8 | text/html
          application/json;q=0.5, text/html                               | text/html
          application/json, text/html;q=0.5                               | application/problem+json
          text/html;q=0                                                   | application/problem+json
          */*                                                             | application/problem+json
          image/png                                                       | application/problem+json
          """)
  void aPageGoesToClientsThatPreferHtml(String accept, String contentType) {
    Response response = refused.header("Accept", accept).send();

    assertThat(response.status()).isEqualTo(429);
    assertThat(response.header("Content-Type")).startsWith(contentType);
    assertThat(response.body().contains("<html")).isEqualTo(contentType.equals("text/html"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"text/html", "application/json"})
  void nothingOfTheRequestIsRepeatedOrLogged(String accept) {
    Call call = app.get("/spent/%3Cscript%3E").header("X-Key", SECRET).header("Accept", accept);
    Response response = call.send();

    assertThat(response.status()).isEqualTo(429);
    assertThat(response.toString()).doesNotContain("<script>", SECRET);
    assertThat(app.log()).doesNotContain(SECRET);
  }

  @Test
  void headGetsTheHeadersWithoutTheBody() {
    Response response = app.call("HEAD", "/spent").header("X-Key", SECRET).send();

    assertThat(response.status()).isEqualTo(429);
    assertThat(response.weirHeaders()).isEqualTo(refused.send().weirHeaders());
    assertThat(response.body()).isEmpty();
  }

  @Test
  void aBlockedRequestIsNotToldToRetry() {
    Response response = app.get("/blocked").send();

    assertThat(response.status()).isEqualTo(429);
    assertThat(response.header("Retry-After")).isNull();
  }

  @Test
  void theRuleWithTheLongestWaitAnswers() {
    app.get("/both").exhaust();
    Response response = app.get("/both").send();

    assertThat(response.body()).containsPattern("\"rule\": ?\"daily\"");
    assertThat(response.retryAfter()).isGreaterThan(3600);
  }

  @Test
  void scriptsOnAnAllowedOriginCanReadTheHeaders() {
    Call call = app.get("/cors").header("Origin", ORIGIN);
    List<Response> responses = List.of(call.send(), call.send());

    assertThat(responses).extracting(Response::status).containsExactly(200, 429);
    for (Response response : responses) {
      assertThat(response.header("Access-Control-Allow-Origin")).isEqualTo(ORIGIN);
      assertThat(response.list("Access-Control-Expose-Headers"))
          .contains("X-Trace")
          .containsAll(response.weirHeaders());
    }
  }

  @Test
  void weirAllowsNoOriginByItself() {
    Response response = refused.header("Origin", "https://other.example").send();

    assertThat(response.header("Access-Control-Allow-Origin")).isNull();
    assertThat(refused.send().header("Access-Control-Expose-Headers")).isNull();
  }

  @Test
  void aPreflightIsNeitherFreeNorChargedToTheClient() {
    Call options = app.call("OPTIONS", "/preflight").header("Origin", ORIGIN);

    assertThat(options.header("Access-Control-Request-Method", "PUT").exhaust()).isEqualTo(2);
    assertThat(options.status()).as("an OPTIONS request that is no preflight").isEqualTo(200);
    assertThat(app.get("/preflight").exhaust()).isEqualTo(1);
  }
}
