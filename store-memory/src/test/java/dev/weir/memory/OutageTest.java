package dev.weir.memory;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import dev.weir.testing.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Any shared store, while it is down. */
class OutageTest {
  private final Logs logs = new Logs();
  private Site site;

  private void start(String... settings) {
    String[] all = new String[settings.length + 1];
    all[0] = "namespace: shop";
    System.arraycopy(settings, 0, all, 1, settings.length);
    site = new Site(Weir.builder().set("store-timeout", "1min"), all);
  }

  @AfterEach
  void stop() {
    site.weir.close();
    logs.close();
    until(
        "Weir's threads have ended",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(t -> t.getName().startsWith("weir-")));
  }

  private void fail() {
    site.provider.opened.fault =
        () -> {
          throw new IllegalStateException("password hunter2");
        };
  }

  private void recover() {
    site.provider.opened.fault = () -> {};
    until("the store is back", () -> logs.lines().toString().contains("is back after"));
  }

  private long admitted(String path, int attempts) {
    return IntStream.range(0, attempts).filter(i -> site.status(get(path)) == 200).count();
  }

  @Test
  void aClientThatIsBannedInAnOutageGetsNoFallback() {
    start("limit: 2/min", "ban: 1h", "fallback: proceed");
    assertThat(admitted("/", 2)).isEqualTo(2);
    fail();
    assertThat(admitted("/", 5)).isZero();
  }

  @Test
  void permitsOnLoanBringNoBanWhenAnOutageBegins() {
    start("limit: 2/min", "count: 401", "ban: 1h");
    assertThat(admitted("/", 2)).isEqualTo(2);
    fail();
    assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "60");
  }

  @Test
  void aBanOfAnOutageIsChangedThereAndDoesNotComeBackOnceLifted() {
    start("limit: 9/min", "ban: manual");
    var client = site.weir.rule("default").client("192.0.2.1");
    fail();
    client.ban(Duration.ofHours(1));
    client.ban(Duration.ofDays(7));
    assertThat(client.bannedFor()).isEqualTo(Duration.ofDays(7));
    recover();
    assertThat(client.bannedFor()).isEqualTo(Duration.ofDays(7));
    client.unban();
    fail();
    assertThat(admitted("/", 1)).isEqualTo(1);
  }

  @Test
  void aHolderKeepsItsPlaceThroughAnOutage() {
    start("by: global", "limit: 1/min paced", "fallback: waiting-room");
    admitted("/", 5);
    String ticket = site.send(get("/")).headers().get("Weir-Ticket");
    fail();
    assertThat(site.send(get("/").with("Weir-Ticket", ticket)).headers())
        .containsEntry("Weir-Ticket", ticket);
    recover();
    assertThat(site.send(get("/").with("Weir-Ticket", ticket)).body()).contains("\"position\":5,");
  }

  @Test
  void anAddressThatHasItsPlacesAsksTheStoreOnlyAboutTheTicketsThatItShows() {
    start("by: global", "limit: 1/min paced", "fallback: waiting-room");
    admitted("/", 30);
    int calls = site.provider.opened.calls();
    admitted("/", 50);
    assertThat(site.provider.opened.calls() - calls).isZero();
    for (int i = 0; i < 50; i++) {
      site.send(get("/").with("Weir-Ticket", "%048d".formatted(i)));
    }
    assertThat(site.provider.opened.calls() - calls).isEqualTo(50);
  }

  @Test
  void aBannedClientsMadeUpTicketsDoNotReachTheStore() {
    start("limit: 1/min paced", "fallback: waiting-room", "ban: 1h");
    admitted("/", 4);
    site.send(get("/").with("Weir-Ticket", "0".repeat(48)));
    int calls = site.provider.opened.calls();
    for (int i = 0; i < 50; i++) {
      site.send(get("/").with("Weir-Ticket", "%048d".formatted(i)));
    }
    assertThat(site.provider.opened.calls() - calls).isLessThan(3);
  }

  @Test
  void theNodeAllowsTheLimitByItselfAndRecoversByItself() {
    start("limit: 5/h");
    assertThat(admitted("/", 2)).isEqualTo(2);
    fail();
    assertThat(admitted("/", 50)).isEqualTo(5);
    recover();
    assertThat(admitted("/", 50)).isEqualTo(3);
    assertThat(logs.lines()).hasSize(2);
    assertThat(logs.lines().get(0))
        .contains("is down", "IllegalStateException")
        .doesNotContain("hunter2");
  }

  @Test
  void aShareScalesEachLimitAndItsHeaders() {
    start(
        "on-store-failure: local 33%",
        "rules.w.match: /w",
        "rules.w.limit: 100/min",
        "rules.b.match: /b",
        "rules.b.limit: 1/s burst 30",
        "rules.one.match: /one",
        "rules.one.limit: 1/min");
    fail();
    assertThat(site.send(get("/w")).headers())
        .containsEntry("X-RateLimit-Limit", "33")
        .containsEntry("X-RateLimit-Remaining", "32");
    assertThat(admitted("/w", 100)).isEqualTo(32);
    assertThat(admitted("/one", 5)).isEqualTo(1);
    assertThat(admitted("/b", 100)).isEqualTo(9);
    site.clock.advance(ofSeconds(10));
    assertThat(admitted("/b", 100)).isEqualTo(3);
  }

  @Test
  void aCostAboveTheShareIsToldToComeBack() {
    start("on-store-failure: local 10%", "limit: 10/min", "cost: 5");
    fail();
    Site.Answer answer = site.send(get("/"));
    assertThat(answer.status()).isEqualTo(503);
    assertThat(answer.headers()).containsKey("Retry-After");
  }

  @Test
  void aRuleHasItsOwnAnswerAndADenialSpendsNothing() {
    start(
        "limit: 3/h",
        "except: /open",
        "rules.open.match: /open",
        "rules.open.limit: 1/h",
        "rules.open.on-store-failure: allow",
        "rules.pay.match: /pay",
        "rules.pay.limit: 9/h",
        "rules.pay.on-store-failure: deny");
    fail();
    assertThat(admitted("/open", 5)).isEqualTo(5);
    assertThat(site.send(get("/open")).headers()).isEmpty();
    Site.Answer denied = site.send(get("/pay"));
    assertThat(denied.status()).isEqualTo(503);
    assertThat(denied.headers()).containsKey("Retry-After");
    assertThat(denied.body()).contains("\"rule\":\"pay\"");
    assertThat(admitted("/", 5)).isEqualTo(3);
  }

  @Test
  void aSpentQuotaStaysSpentForJustAsLongAsItWould() {
    start("limit: 2/h");
    assertThat(admitted("/", 2)).isEqualTo(2);
    site.clock.advance(ofMinutes(50));
    fail();
    assertThat(site.send(get("/")).headers())
        .containsEntry("Retry-After", "600")
        .containsEntry("X-RateLimit-Remaining", "0");
    site.clock.advance(ofMinutes(10));
    assertThat(admitted("/", 5)).isEqualTo(2);
  }

  @Test
  void aNewcomerWithoutRoomPassesUncounted() {
    start("limit: 1/h", "max-keys: 1");
    fail();
    assertThat(admitted("/", 3)).isEqualTo(1);
    assertThat(site.status(get("/").from("192.0.2.9"))).isEqualTo(200);
    assertThat(admitted("/", 3)).isZero();
  }

  @Test
  void aRefusalAtASecondGateIsRefundedWhereItWasCounted() {
    start("limit: 1/h", "on-store-failure: local 50%");
    var second =
        site.weir.handler(
            FrontEnd.named("second").with(List.of(new Parameter("limit", "0", "here"))));
    for (int i = 0; i < 6; i++) {
      if (i == 3) {
        fail();
      }
      FakeRequest request = get("/");
      assertThat(site.status(request)).isEqualTo(200);
      assertThat(site.status(get("/"))).isEqualTo(429);
      assertThat(second.begin(request, Phase.AFTER_SIGN_IN, Endpoint.PLAIN).reply()).isNotNull();
    }
  }

  @Test
  void aStoreThatHangsHoldsNoCallerAndIsNotCalledAgain() {
    start("limit: 100/h", "store-timeout: 200ms");
    var calls = new AtomicInteger();
    var never = new Semaphore(0);
    site.provider.opened.fault =
        () -> {
          calls.incrementAndGet();
          never.acquireUninterruptibly();
        };
    var admitted = new AtomicInteger();
    Threads.together(20, thread -> admitted.addAndGet((int) admitted("/", 50)));
    assertThat(admitted).hasValue(100);
    assertThat(calls.get()).as("one for each thread, and some probes").isLessThan(100);
    assertThat(logs.lines()).anyMatch(line -> line.contains("no answer within store-timeout"));
    never.release(1000);
  }
}
