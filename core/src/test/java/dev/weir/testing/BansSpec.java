package dev.weir.testing;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.spi.Exchange;
import dev.weir.spi.Outcome;
import dev.weir.testing.PolicyContract.Sites;
import dev.weir.testing.Site.Answer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Counted statuses, and the bans that refusals bring. */
abstract class BansSpec {
  private final Sites sites;
  private Site site;

  BansSpec(Sites sites) {
    this.sites = sites;
  }

  /** A request that the application answers with this status, if it gets it. */
  private Answer attempt(int status) {
    Answer answer = site.send(get("/login"));
    answer.exchange().finish(Outcome.of(answer.status() == 200 ? status : answer.status()));
    return answer;
  }

  private String waitOfNext() {
    return attempt(200).headers().get("Retry-After");
  }

  private long used() {
    return site.weir.rule("default").client("192.0.2.1").usage().get(0).used();
  }

  @ParameterizedTest
  @CsvSource({
    "401,401,1",
    "401,200,0",
    "401,500,0",
    "2xx,204,1",
    "2xx,404,0",
    "401 403,403,1",
    "marked,401,0"
  })
  void onlyTheListedStatusesStayCharged(String count, int status, long expected) {
    site = sites.start("limit: 5/15min", "count: " + count);
    attempt(status);
    assertThat(used()).isEqualTo(expected);
  }

  @Test
  void anUnknownEndingAndAMarkedRequestStayCharged() {
    site = sites.start("limit: 5/15min", "count: 401");
    site.send(get("/")).exchange().finish(Outcome.UNKNOWN);
    site.send(get("/")).exchange().finish(Outcome.thrown(new IllegalStateException()));
    FakeRequest request = get("/");
    Answer answer = site.send(request);
    ((AtomicBoolean) request.attribute(Exchange.COUNTED)).set(true);
    answer.exchange().finish(Outcome.of(302));
    assertThat(used()).isEqualTo(3);
  }

  @Test
  void parallelGuessesDoNotSlipThroughAndEscalateOnce() {
    site = sites.start("limit: 5/15min", "count: 401", "ban: 1h, 1d");
    var reached = new AtomicInteger();
    Threads.together(60, thread -> reached.addAndGet(attempt(401).status() == 200 ? 1 : 0));
    assertThat(reached).hasValue(5);
    Threads.together(20, thread -> attempt(401));
    assertThat(waitOfNext()).isEqualTo("3600");
    assertThat(site.weir.control().rules().get(0).bans()).isEqualTo(1);
  }

  @Test
  void aRefusalForPermitsOnLoanBringsNoBan() {
    site = sites.start("limit: 5/15min", "count: 401", "ban: 1h");
    attempt(401);
    List<Answer> logins = Stream.generate(() -> site.send(get("/login"))).limit(6).toList();
    assertThat(logins).extracting(Answer::status).containsExactly(200, 200, 200, 200, 429, 429);
    logins.forEach(Answer::end);
    assertThat(attempt(200).status()).isEqualTo(200);
    assertThat(used()).isEqualTo(1);
  }

  @Test
  void bansEscalateAndAreForgottenADayAfterTheLongest() {
    site = sites.start("limit: 1/min", "ban: 5min, 1h, 2h");
    for (int seconds : List.of(300, 3600, 7200, 7200)) {
      assertThat(waitOfNext()).isNull();
      assertThat(waitOfNext()).isEqualTo("" + seconds);
      site.clock.advance(Duration.ofSeconds(seconds - 1));
      assertThat(waitOfNext()).as("a refusal during a ban changes nothing").isEqualTo("1");
      site.clock.advance(Duration.ofSeconds(1));
    }
    site.clock.advance(Duration.ofHours(25));
    attempt(200);
    assertThat(waitOfNext()).isEqualTo("300");
  }

  @Test
  void soManyRefusalsWithinThePeriodBringEachBan() {
    site = sites.start("limit: 1/min", "ban: 5min", "ban-after: 3");
    for (int round = 0; round < 2; round++) {
      assertThat(Stream.generate(this::waitOfNext).limit(3)).containsExactly(null, "60", "60");
      site.clock.advance(Duration.ofSeconds(62));
      assertThat(Stream.generate(this::waitOfNext).limit(4))
          .containsExactly(null, "60", "60", "300");
      site.clock.advance(Duration.ofMinutes(5));
    }
  }

  @Test
  void theWaitIsTrueWhereTheLimitOutlastsTheBan() {
    site = sites.start("limit: 1/h", "ban: 1min");
    attempt(200);
    assertThat(List.of(waitOfNext(), waitOfNext())).containsOnly("3600");
  }

  @Test
  void aBannedClientHasNoPermitsInItsHeadersAndSpendsNone() {
    site = sites.start("limit: 3/min", "ban: 1h", "headers: x-ratelimit, ietf");
    Stream.generate(() -> attempt(200)).limit(4).forEach(Answer::end);
    site.clock.advance(Duration.ofMinutes(10));
    Answer answer = attempt(200);
    assertThat(answer.body()).contains("abnormal-usage-detected");
    assertThat(answer.headers())
        .containsEntry("X-RateLimit-Remaining", "0")
        .containsEntry("X-RateLimit-Reset", "" + (site.clock.instant().getEpochSecond() + 3000))
        .containsEntry("RateLimit", "\"default\";r=0;t=3000;a=0;w=3000");
    assertThat(used()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"limit: 0", "mode: degrade"})
  void aBannedClientGetsNoRulesFallback(String other) {
    site =
        sites.start(
            "limit: 3/min",
            "ban: 1s",
            "fallback: proceed",
            "rules.other.match: /*",
            "rules.other.fallback: redirect:/busy",
            "rules.other." + other);
    assertThat(attempt(200).status()).isEqualTo(307);
    site.weir.rule("default").client("192.0.2.1").ban(Duration.ofSeconds(1));
    assertThat(attempt(200).status()).isEqualTo(429);
  }

  @Test
  void anotherRulesRefusalIsNoStrikeAndABanIsOfItsOwnRoutes() {
    site =
        sites.start(
            "rules.a.match: /a/*",
            "rules.a.limit: 2/min",
            "rules.a.ban: 1h",
            "rules.b.match: /a/b, /b",
            "rules.b.limit: 1/min");
    assertThat(Stream.of("/a/b", "/a/b", "/a/b", "/a", "/a").map(path -> site.status(get(path))))
        .containsExactly(200, 429, 429, 200, 429);
    site.clock.advance(Duration.ofMinutes(1));
    assertThat(List.of(site.status(get("/a/b")), site.status(get("/b")))).containsExactly(429, 200);
  }

  @Test
  void aRequestThatStaysOpenDoesNotShieldLaterGuesses() {
    site = sites.start("limit: 2/min", "count: 401", "ban: 1d");
    site.send(get("/login"));
    site.clock.advance(Duration.ofSeconds(62));
    attempt(401);
    attempt(401);
    assertThat(waitOfNext()).isEqualTo("86400");
  }

  @Test
  void aFullBulkheadBringsNoBan() {
    site = sites.start("limit: 1/s", "concurrency: 1", "wait: 2s", "ban: 1d");
    site.send(get("/").from("10.0.0.1"));
    List<CompletableFuture<Integer>> waiters = new ArrayList<>();
    for (int i = 1; i <= 2; i++) {
      site.clock.advance(Duration.ofMillis(1500));
      waiters.add(
          CompletableFuture.supplyAsync(
              () -> site.status(get("/")), task -> new Thread(task).start()));
      until("it waits", () -> site.weir.rule("default").waiting() == waiters.size());
    }
    site.clock.advance(Duration.ofMillis(500));
    assertThat(waiters.get(0).join()).isEqualTo(503);
  }

  @Test
  void anOperatorsBanIsNotCutShortByAFlood() {
    site = sites.start("limit: 0", "ban: 15min");
    var client = site.weir.rule("default").client("192.0.2.1");
    for (int round = 0; round < 20; round++) {
      client.unban();
      Threads.together(
          3,
          thread -> {
            for (int i = 0; i < 20 && thread > 0; i++) {
              attempt(200);
            }
            if (thread == 0) {
              client.ban(Duration.ofDays(7));
            }
          });
      assertThat(client.bannedFor()).isEqualTo(Duration.ofDays(7));
    }
  }

  @Test
  void aShadowRuleBansNobody() {
    site = sites.start("limit: 1/min", "ban: 1h", "mode: shadow");
    assertThat(Stream.generate(this::waitOfNext).limit(3)).containsOnlyNulls();
    assertThat(site.weir.rule("default").client("192.0.2.1").bannedFor()).isZero();
  }

  @Test
  void aJavaCallerIsBannedToo() {
    var rule = sites.start("limit: 1/min", "ban: 1h").weir.rule("default");
    rule.tryAcquire("ann");
    assertThat(rule.tryAcquire("ann", 0).allowed()).isTrue();
    assertThat(rule.tryAcquire("ann").retryAfter()).isEqualTo(Duration.ofHours(1));
  }
}
