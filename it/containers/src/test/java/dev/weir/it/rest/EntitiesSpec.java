package dev.weir.it.rest;

import static dev.weir.it.harness.Bodies.FORM;
import static dev.weir.it.harness.Bodies.JSON;
import static dev.weir.it.harness.Bodies.LIMIT;
import static dev.weir.it.harness.Bodies.chunked;
import static dev.weir.it.harness.KeyedRoute.assertSame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A resource reads the same where a rule has read the entity as where none has. */
@TestInstance(PER_CLASS)
abstract class EntitiesSpec {
  private static final String FIELDS = "u=ann&p=a+b%26&u=bob";

  private App app;

  protected War war(Deployer deployer) {
    return deployer.bareWar().filter("PeekingFilter");
  }

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            war(deployer)
                .application("WeirFeature", "Authentication", "Entities")
                .file(
                    ProviderSuite.YAML,
                    """
                    rules:
                      keyed: {match: /keyed/*, limit: 1000/h, by: form:u}
                      again: {match: /keyed/*, limit: 2000/h, by: user + json:/u}
                      form:  {match: /form/*,  limit: 1/h,    by: form:u}
                      json:  {match: /json/*,  limit: 1/h,    by: user + json:/u}
                    """));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/text", "/stream"})
  void theEntity(String way) {
    String large = "{\"u\":\"" + "x".repeat(100_000) + "\"}";

    assertThat(assertSame(rule -> chunked(app.post(rule + way), JSON, large))).isEqualTo(large);
    assertThat(assertSame(rule -> app.post(rule + way).body(JSON, "{"))).isEqualTo("{");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/form", "/params", "/params?q=1", "/params?u=cy"})
  void theForm(String way) {
    assertThat(assertSame(rule -> app.post(rule + way).body(FORM, FIELDS)))
        .contains("ann, bob", "a b&");
  }

  @Test
  void theFormOfAPut() {
    assertThat(assertSame(rule -> app.call("PUT", rule + "/params").body(FORM, FIELDS)))
        .isEqualTo("[ann, bob]a b&");
  }

  @Test
  void aFormThatAFilterHasParsed() {
    Function<String, Call> peeked =
        rule -> app.post(rule + "/params").header("Test-Peek", "parameter");

    assertThat(assertSame(rule -> peeked.apply(rule).body(FORM, FIELDS)))
        .isEqualTo("[ann, bob]a b&");
    assertThat(peeked.apply("/form").body(FORM, "u=fay").status()).isEqualTo(200);
    assertThat(peeked.apply("/form").body(FORM, "u=gus").status()).isEqualTo(200);
    assertThat(peeked.apply("/form").body(FORM, "u=new&u=FAY").status()).isEqualTo(429);
  }

  @Test
  void aFieldIsCountedAfterAuthentication() {
    Call call = app.post("/json/text").user("ann");

    assertThat(call.body(JSON, "{\"u\":\"dan\"}").send().body()).isEqualTo("{\"u\":\"dan\"}");
    assertThat(call.body(JSON, "{\"u\":\"eve\"}").status()).isEqualTo(200);
    assertThat(call.body(JSON, "{\"u\":\"new\",\"u\":\"Dan\"}").status()).isEqualTo(429);
    assertThat(chunked(call, JSON, " ".repeat(LIMIT + 1)).status()).isEqualTo(413);
  }

  @Test
  void aBodyThatWasNotSearchedIsNotReadAsAForm() {
    Call call = app.post("/keyed/form").body("text/plain", "p&".repeat(10_001) + "u=ann");

    assertThat(call.status()).isIn(413, 415);
  }

  @Test
  void aRequestThatNoResourceTakesIsCounted() {
    assertThat(app.post("/form/nowhere").body(FORM, "u=hal").statuses(2)).containsExactly(404, 429);
    assertThat(app.post("/form/nowhere").body(FORM, "u=ivy").status()).isEqualTo(404);
  }
}
