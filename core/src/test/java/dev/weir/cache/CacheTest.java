package dev.weir.cache;

import static dev.weir.testing.Requests.passing;
import static dev.weir.testing.Requests.refused;
import static dev.weir.testing.Requests.site;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.http.Reply;
import dev.weir.observe.Event;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Logs;
import dev.weir.testing.Requests;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Answer;
import dev.weir.testing.Site.Page;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CacheTest {
  private Site site;

  @AfterEach
  void close() {
    site.weir.close();
  }

  private void keep(String target, String body, String... headers) {
    site.serve(passing(target), Page.ok(body, headers));
  }

  private String replay(FakeRequest request) {
    Answer answer = site.send(request);
    return answer.status() == 200 ? answer.body() : null;
  }

  @Test
  void theLastResponseIsServedWithItsAgeUntilMaxStale() {
    site = site("fallback: cache", "max-stale: 1min");
    keep("/a", "first");
    keep("/a", "second");
    site.serve(passing("/a"), new Page(400, "bad", List.of()));

    site.clock.advance(Duration.ofSeconds(60));
    Answer answer = site.send(refused("/a"));
    site.clock.advance(Duration.ofMillis(1));

    assertThat(answer.body()).isEqualTo("second");
    assertThat(answer.headers())
        .containsEntry("Age", "60")
        .containsEntry("Weir-Fallback", "cache")
        .containsEntry("Cache-Control", "no-store");
    assertThat(replay(refused("/a"))).isNull();
  }

  @Test
  void aHotUrlIsCopiedOnceASecond() {
    site = site("fallback: shared-cache");
    int copies = 0;
    for (int millis = 0; millis < 20_000; millis += 10) {
      keep("/a", "at " + millis);
      copies += ("at " + millis).equals(replay(refused("/a"))) ? 1 : 0;
      site.clock.advance(Duration.ofMillis(10));
    }

    assertThat(copies).isBetween(20, 31);
  }

  @Test
  void responsesThatAreNotKeptTakeNoTurn() {
    site = site("fallback: shared-cache");
    keep("/a", "old");
    for (int i = 0; i < 100; i++) {
      site.serve(passing("/a").with("User", "ann"), Page.ok("Ann's"));
    }
    keep("/a", "new");

    assertThat(replay(refused("/a"))).isEqualTo("new");
  }

  @Test
  void ignoredParametersAreNoPartOfTheUrl() {
    site = site("fallback: cache", "cache-ignore: utm_*, gclid");
    keep("/a?utm_source=x&page=2&gclid", "two");
    keep("/a?gclid=1", "plain");

    assertThat(replay(refused("/a?page=2&utm_medium=y"))).isEqualTo("two");
    assertThat(replay(refused("/a"))).isEqualTo("plain");
    assertThat(replay(refused("/a?page=2&gclids=1"))).isNull();
    assertThat(replay(refused("/a?page=3"))).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Forwarded          | for=192.0.2.7;host=a   | for="[::1]:80";host=a  | true
          Forwarded          | for=192.0.2.7;host=a   | for=192.0.2.7;host=b   | false
          Forwarded          | for="x;host=a"         | for="x;host=b"         | false
          X-Forwarded-Host   | a                      | b                      | false
          X-Forwarded-Proto  | http                   | https                  | false
          X-Forwarded-Prefix | /a                     | /b                     | false
          X-Forwarded-For    | 192.0.2.7              | 192.0.2.8              | true
          """)
  void whatAProxySaysOfTheUrlIsPartOfIt(String name, String one, String other, boolean isSame) {
    site = site("fallback: shared-cache");
    site.serve(passing("/a").with(name, one), Page.ok("page"));

    assertThat(replay(refused("/a").with(name, other))).isEqualTo(isSame ? "page" : null);
  }

  @Test
  void eachVariantGoesToItsOwnRequests() {
    site = site("fallback: shared-cache");
    for (String language : List.of("de", "fr", "")) {
      site.serve(passing("/a").with("Lang", language), Page.ok("in " + language, "Vary: X, LANG"));
    }

    assertThat(replay(refused("/a").with("Lang", "de"))).isEqualTo("in de");
    assertThat(replay(refused("/a").with("Lang", ""))).isEqualTo("in ");
    assertThat(replay(refused("/a"))).isNull();
  }

  @Test
  void oneCallersChoiceOfTypeDoesNotReplaceEveryonesPage() {
    site = site("fallback: shared-cache");
    for (String type : List.of("application/json", "application/xml")) {
      site.serve(passing("/a").with("Accept", type), Page.ok(type, "Content-Type: " + type));
    }

    assertThat(replay(refused("/a").with("Accept", "*/*"))).isEqualTo("application/json");
    for (String type : List.of("application/json", "application/xml")) {
      assertThat(replay(refused("/a").with("Accept", type))).isEqualTo(type);
    }
  }

  @Test
  void aGetThatAsksToBeAnotherMethodIsNeitherKeptNorAnswered() {
    site = site("fallback: shared-cache");
    keep("/a", "page");
    site.serve(passing("/a").with("X-HTTP-Method-Override", "OPTIONS"), Page.ok("methods"));

    assertThat(replay(refused("/a"))).isEqualTo("page");
    assertThat(replay(refused("/a").with("X-HTTP-Method-Override", "DELETE"))).isNull();
  }

  @Test
  void noReplayTakesThePlaceOfAnAnswerThatAFilterHasGiven() {
    site = site("fallback: cache");
    keep("/a", "page");
    RequestHandler handler = site.weir.handler(FrontEnd.named("front"));

    assertThat(handler.begin(refused("/a"), Phase.ANSWERED, Endpoint.PLAIN).reply().status())
        .isEqualTo(429);
  }

  @Test
  void nothingStandsInForADenialOfAccess() {
    class NotYours extends org.springframework.security.access.AccessDeniedException {}
    site = site("fallback: cache");
    keep("/a", "page");

    assertThat(replyTo(new Exception(new NotYours()))).isNull();
    assertThat(replyTo(new java.nio.file.AccessDeniedException("a file"))).isNotNull();
  }

  private Reply replyTo(Throwable thrown) {
    return site.send(passing("/a")).exchange().listen(null).onFailure(Outcome.thrown(thrown));
  }

  @Test
  void leaveForOneOriginIsNotGivenToAnother() {
    site = site("fallback: shared-cache");
    site.serve(
        passing("/a").with("Origin", "a"), Page.ok("page", "Access-Control-Allow-Origin: a"));

    assertThat(replay(refused("/a").with("Origin", "a"))).isEqualTo("page");
    assertThat(replay(refused("/a").with("Origin", "b"))).isNull();
  }

  @Test
  void headersOfOneRequestOrConnectionAreNotReplayed() {
    site = site("fallback: shared-cache");
    keep(
        "/a",
        "page",
        "X-Request-Id: 1",
        "X-CSRF-Token: 2",
        "Connection: X-Hop",
        "X-Hop: 3",
        "Cache-Control: no-cache=\"X-Mine\"",
        "X-Mine: 4",
        "X-RateLimit-Used: 5",
        "X-Total: 6");

    assertThat(site.send(refused("/a")).headers())
        .containsEntry("X-Total", "6")
        .doesNotContainKeys(
            "X-Request-Id", "X-CSRF-Token", "Connection", "X-Hop", "X-Mine", "X-RateLimit-Used");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Cache-Control: no-store", "Content-Length: 2", "Transfer-Encoding: x"})
  void aRequestMayRuleACopyOut(String header) {
    site = site("fallback: shared-cache");
    site.serve(
        passing("/a").with(header.split(": ", 2)[0], header.split(": ", 2)[1]), Page.ok("page"));

    assertThat(replay(refused("/a"))).isNull();
  }

  @Test
  void aDegradedAnswerIsNoGoodOne() {
    site = site("fallback: cache, proceed");

    assertThat(site.serve(refused("/a"), Page.ok("short")).body()).isEqualTo("short");
    assertThat(site.serve(refused("/a"), Page.ok("shorter")).body()).isEqualTo("shorter");
  }

  @Test
  void aBannedClientGetsThePlainRefusal() {
    site = new Site("limit: 1/h", "ban: 1h", "fallback: cache");
    keep("/a", "page");

    assertThat(site.status(passing("/a"))).isEqualTo(429);
  }

  @Test
  void aWriteIsNeverAnsweredAndDropsEveryCallersEntry() {
    site = site("fallback: cache", "cache-ignore: utm");
    keep("/a", "page");
    keep("/b", "other");

    assertThat(site.status(Requests.costing(2, "POST /a"))).isEqualTo(429);
    site.serve(Requests.costing(0, "POST /a"), new Page(307, "", List.of()));
    assertThat(replay(refused("/a"))).isEqualTo("page");

    site.serve(Requests.costing(0, "PUT /a?utm=1").from("192.0.2.9"), Page.ok("done"));
    assertThat(replay(refused("/a"))).isNull();
    assertThat(replay(refused("/b"))).isEqualTo("other");
  }

  @Test
  void aCopyThatAWriteHasOvertakenIsNotKept() {
    site = site("fallback: cache");

    site.serve(
        passing("/a"),
        Page.ok("before"),
        () -> site.serve(Requests.costing(0, "DELETE /a"), Page.ok("done")));

    assertThat(replay(refused("/a"))).isNull();
  }

  @Test
  void aSlowCopyDoesNotReplaceALaterOne() {
    site = site("fallback: cache");

    site.serve(
        passing("/a"),
        Page.ok("early"),
        () -> {
          site.clock.advance(Duration.ofSeconds(1));
          keep("/a", "late");
        });

    assertThat(replay(refused("/a"))).isEqualTo("late");
  }

  @Test
  void countSeesTheFailureThatAStandInHides() {
    site = new Site("limit: 2/h", "count: 5xx", "fallback: cache");
    keep("/a", "page");

    for (int i = 0; i < 2; i++) {
      Answer answer = site.serve(passing("/a"), new Page(502, "", List.of()));
      assertThat(answer.body()).isEqualTo("page");
      assertThat(answer.headers()).containsEntry("Cache-Status", "weir;fwd=stale;fwd-status=502");
    }

    assertThat(site.status(passing("/b"))).isEqualTo(429);
  }

  @ParameterizedTest
  @CsvSource({"fallback: proceed, mode: enforce", "fallback: cache, mode: shadow"})
  void otherRulesWantNothingOfTheResponse(String fallback, String mode) {
    site = site(fallback, mode);

    assertThat(site.send(passing("/a")).exchange().listen(null)).isNull();
  }

  @Test
  void aRouteThatKeepsNothingSaysWhyOnce() {
    site = site("fallback: cache");
    try (var logs = new Logs()) {
      site.serve(passing("/a"), new Page(404, "", List.of()));
      keep("/secret-path", "page", "Cache-Control: no-store");
      site.weir.control().override("rules.default.mode", "enforce", "test");
      keep("/b", "page", "Set-Cookie: a=b");

      assertThat(logs.lines())
          .filteredOn(line -> line.contains("has cached nothing"))
          .singleElement()
          .asString()
          .contains("no-store")
          .doesNotContain("secret-path");
    }
  }

  @Test
  void aReloadKeepsTheEntriesForStepsThatStillAllowThem(@TempDir Path folder) throws Exception {
    String rule = "{limit: 1/h, cost: attribute:cost, fallback: %s}";
    Path file = Files.writeString(folder.resolve("weir.yaml"), rule.formatted("shared-cache"));
    site = new Site(Weir.builder().config(file.toString()));
    var reloads = new Semaphore(0);
    site.weir
        .control()
        .addListener(event -> reloads.release(event.kind() == Event.Kind.RELOADED ? 1 : 0));
    keep("/shared", "shared");
    keep("/public", "public", "Cache-Control: public");

    Files.writeString(file, rule.formatted("cache"));
    assertThat(reloads.tryAcquire(30, TimeUnit.SECONDS)).isTrue();
    assertThat(replay(refused("/shared"))).isNull();
    assertThat(replay(refused("/public"))).isEqualTo("public");

    Files.writeString(file, rule.formatted("cache, cache-ignore: page"));
    assertThat(reloads.tryAcquire(30, TimeUnit.SECONDS)).isTrue();
    assertThat(replay(refused("/public"))).isNull();
  }
}
