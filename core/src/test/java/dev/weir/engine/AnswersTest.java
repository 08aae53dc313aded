package dev.weir.engine;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.http.Reply;
import dev.weir.spi.Exchange;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Answer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnswersTest {
  @Test
  void theRuleWithTheLongestWaitAnswers() {
    var site =
        new Site(
            "rules.a.match: /*",
            "rules.a.limit: 1/s",
            "rules.b.match: /*",
            "rules.b.limit: 9/s, 1/h",
            "rules.c.match: /*",
            "rules.c.limit: 1/min");
    site.send(get("/"));
    Answer answer = site.send(get("/"));
    assertThat(answer.headers())
        .containsEntry("Retry-After", "3600")
        .containsEntry("Cache-Control", "no-store");
    assertThat(answer.body())
        .contains("\"rule\":\"b\"", "\"violated-policies\":[\"b-1h\"]", "\"status\":429");
  }

  @Test
  void theIetfHeadersListEveryLimit() {
    var site =
        new Site(
            "headers: ietf",
            "limit: 10/s burst 20, 100/min, 5/500ms",
            "rules.größe \"x\".match: /*",
            "rules.größe \"x\".limit: 50/month");
    site.send(get("/"));
    site.clock.advance(Duration.ofSeconds(10));
    assertThat(site.send(get("/")).headers())
        .containsEntry(
            "RateLimit-Policy",
            "\"default-1s-burst\";q=20;w=2, \"default-1min\";q=100;w=60, \"default-500ms\";q=5, \"gr%C3%B6%C3%9Fe %22x%22\";q=50")
        .containsEntry(
            "RateLimit",
            "\"default-1s-burst\";r=19;t=1;a=19;w=1, \"default-1min\";r=98;t=50;a=98;w=50, \"default-500ms\";r=4;t=1;a=4;w=1, \"gr%C3%B6%C3%9Fe %22x%22\";r=48;t=2678390;a=48;w=2678390");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          text/html,application/xml;q=0.9,*/*;q=0.8 | true
          TEXT/HTML, */*                            | true
          */*                                       | false
          application/json, text/html               | false
          text/html;q=0.5, */*                      | false
          text/html;q=0                             | false
          text/html;q=;;,,;q=9.9.9                  | true
          """)
  void aBrowserGetsAPage(String accept, boolean isPage) {
    Answer answer = new Site("limit: 0").send(get("/").with("Accept", accept));
    assertThat(answer.headers().get("Content-Type"))
        .isEqualTo(isPage ? "text/html;charset=utf-8" : "application/problem+json");
    assertThat(answer.headers()).doesNotContainKey("Retry-After");
  }

  @Test
  void aRulesNameStaysText() {
    var site = new Site("rules.<b>\"\\.match: /*", "rules.<b>\"\\.limit: 0");
    assertThat(site.send(get("/")).body()).contains("\"rule\":\"<b>\\\"\\\\\"");
    assertThat(site.send(get("/").with("Accept", "text/html")).body())
        .contains("&lt;b>")
        .doesNotContain("<b>");
  }

  @Test
  void aReplyTakesNoLineBreakInAHeader() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Reply.of(200).withHeader("A", "b\r\nSet-Cookie: c"));
  }

  @ParameterizedTest
  @CsvSource({
    "a.html, text/html;charset=utf-8",
    "a.json, application/json",
    "a b.txt, text/plain;charset=utf-8",
    "a.png, image/png",
    "a.unknown, application/octet-stream"
  })
  void aFileHasItsTypeAndNeverTellsAWriteItSucceeded(String name, String type, @TempDir Path folder)
      throws IOException {
    var site =
        new Site(
            "limit: 0",
            "fallback: file:" + Files.writeString(folder.resolve(name), "später") + " 200");
    Answer answer = site.send(get("/"));
    assertThat(answer.status()).isEqualTo(200);
    assertThat(answer.body()).isEqualTo("später");
    assertThat(answer.headers())
        .containsEntry("Content-Type", type)
        .containsEntry("Weir-Fallback", "file");
    assertThat(site.status(new FakeRequest("POST /"))).isEqualTo(429);
  }

  @ParameterizedTest
  @CsvSource({
    "/busy?why=1, /shop/busy?why=1",
    "https://shop.example/shop/busy, https://shop.example/shop/busy"
  })
  void aRedirectDoesNotGoRoundInCircles(String target, String location) {
    var site = new Site("limit: 0", "fallback: redirect:" + target);
    assertThat(site.send(get("/a")).headers()).containsEntry("Location", location);
    assertThat(site.status(get("/busy"))).isEqualTo(429);
  }

  @Test
  void proceedGoesOnThroughTheOtherRules() {
    var site =
        new Site(
            "rules.soft.match: /*",
            "rules.soft.limit: 1/h",
            "rules.soft.fallback: proceed",
            "rules.hard.match: /*",
            "rules.hard.limit: 2/min");
    assertThat(site.send(get("/")).headers()).doesNotContainKey("Weir-Fallback");
    FakeRequest degraded = get("/");
    assertThat(site.send(degraded).headers()).containsEntry("Weir-Fallback", "proceed");
    assertThat(degraded.attribute(Exchange.DEGRADED)).isEqualTo("soft");
    Answer refused = site.send(get("/"));
    assertThat(refused.status()).isEqualTo(429);
    assertThat(refused.headers())
        .containsEntry("Retry-After", "60")
        .doesNotContainKey("Weir-Fallback");
  }

  @Test
  void ofTwoRulesThatProceedTheSlowerGivesTheWait() {
    var site =
        new Site(
            "rules.a.match: /*",
            "rules.a.limit: 1/min",
            "rules.a.fallback: proceed",
            "rules.b.match: /*",
            "rules.b.limit: 1/h",
            "rules.b.fallback: proceed");
    site.send(get("/"));
    assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "3600");
  }

  @Test
  void aDegradedRuleRefusesBeforeAnythingIsCharged() {
    var site = new Site("limit: 1/min", "rules.off.match: /off", "rules.off.mode: degrade");
    assertThat(site.status(get("/off"))).isEqualTo(503);
    assertThat(site.status(get("/"))).isEqualTo(200);
  }

  @Test
  void aShadowRuleChangesNoResponseAndCountsNoRefusedRequest() {
    var site =
        new Site(
            "limit: 2/min",
            "rules.s.match: /*",
            "rules.s.limit: 3/min, 1000/h",
            "rules.s.mode: shadow",
            "headers: ietf");
    for (int i = 0; i < 5; i++) {
      assertThat(site.send(get("/")).headers())
          .containsEntry("RateLimit-Policy", "\"default\";q=2;w=60");
    }
    assertThat(site.weir.rule("s").tryAcquire("192.0.2.1", 0).remaining()).isEqualTo(1);
  }
}
