package dev.weir.it.servlet;

import static dev.weir.testing.Eventually.until;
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
import org.junit.jupiter.params.provider.ValueSource;

/** A servlet answers the same where rules copy or slow its response as where none does. */
@TestInstance(PER_CLASS)
abstract class WrappersSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            deployer
                .bareWar()
                .weirFilter("weir")
                .servlet("OutputServlet", "/*")
                .file("/WEB-INF/busy.html", "busy")
                .yaml(
                    """
                    rules:
                      copied:
                        match: /copied/*, /both/*
                        by: query:way + query:id
                        limit: 1/h
                        fallback: shared-cache, file:/WEB-INF/busy.html
                      slowed: {match: '/slowed/*, /both/*', concurrency: 9, bandwidth: 1MB/s}
                    """));
  }

  private Call get(String rule, String way) {
    return app.get("/%s/page?way=%s&id=%1$s".formatted(rule, way));
  }

  /** Returns the answer that the container gives by itself. */
  private Response assertSame(String way) {
    Response plain = get("plain", way).send();
    for (String rule : List.of("copied", "slowed", "both")) {
      Response wrapped = get(rule, way).send();

      assertThat(wrapped.status()).as(rule).isEqualTo(plain.status());
      assertThat(wrapped.body()).as(rule).isEqualTo(plain.body());
      assertThat(wrapped.header("Content-Type")).as(rule).isEqualTo(plain.header("Content-Type"));
    }
    return plain;
  }

  @Test
  void numbersAreFormattedInTheContainersLocale() {
    assertThat(assertSame("formatted").body()).endsWith(" 1,234.5");
  }

  @Test
  void aBareAsyncDispatchGoesToThePathFromBeforeAForward() {
    assertThat(assertSame("forward-and-dispatch").body()).isEqualTo("/page");
  }

  @ParameterizedTest
  @ValueSource(strings = {"buffer", "charset"})
  void whatServlet61WritesIsSentAndKept(String way) {
    app.assumeServlet61();
    assertThat(assertSame(way).body()).isEqualTo("café");

    until("a cache answers", () -> get("both", way).send().body().equals("café"));
  }

  @Test
  void aRedirectOfServlet61IsNeitherReplacedNorKept() {
    app.assumeServlet61();
    assertThat(assertSame("redirect").status()).isEqualTo(303);

    assertThat(get("both", "redirect").send().body()).isEqualTo("busy");
  }
}
