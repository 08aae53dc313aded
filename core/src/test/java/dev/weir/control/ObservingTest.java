package dev.weir.control;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.http.Refusal.Cause;
import dev.weir.spi.Outcome;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ObservingTest {
  private final List<String> events = new ArrayList<>();
  private Site site;

  private void start(String... settings) {
    site = new Site(settings);
    site.weir.control().addListener(event -> events.add(event.toString()));
  }

  private void send(String... paths) {
    Stream.of(paths).forEach(path -> site.send(get(path)).end());
  }

  private List<List<Long>> counts() {
    return site.weir.control().rules().stream()
        .map(rule -> List.of(rule.allowed(), rule.refused(), rule.degraded(), rule.wouldRefuse()))
        .toList();
  }

  @Test
  void countsAndEventsAreWhatTheClientsSaw() {
    start(
        "rules.all.match: /*",
        "rules.all.limit: 99/h",
        "rules.a.match: /a",
        "rules.a.limit: 1/h",
        "rules.a.ban: 1d",
        "rules.a.ban-after: 2",
        "rules.b.match: /b",
        "rules.b.limit: 1/h",
        "rules.b.fallback: proceed",
        "rules.c.match: /c",
        "rules.c.limit: 1/h",
        "rules.c.mode: shadow");
    send("/a", "/a", "/a", "/b", "/b", "/c", "/c");
    assertThat(counts())
        .containsExactly(
            List.of(5L, 0L, 0L, 0L),
            List.of(1L, 2L, 0L, 0L),
            List.of(1L, 0L, 1L, 0L),
            List.of(1L, 0L, 0L, 1L));
    assertThat(site.weir.control().rules().get(1).refusals(Cause.BAN)).isEqualTo(1);
    assertThat(events)
        .containsExactly(
            "REFUSED a 192.0.2.1: limit",
            "BANNED a 192.0.2.1: PT24H",
            "REFUSED a 192.0.2.1: ban",
            "REFUSED b 192.0.2.1: limit",
            "FALLBACK b 192.0.2.1: proceed",
            "WOULD_REFUSE c 192.0.2.1: limit");
  }

  @Test
  void javaCallsAreCountedAndReadsAreNot() {
    start("limit: 1/h", "rules.two.match: none", "rules.two.limit: 1/h, 5/d");
    for (String rule : List.of("default", "two")) {
      Stream.of(1, 0, 1, 1).forEach(cost -> site.weir.rule(rule).tryAcquire("ann", cost));
    }
    assertThat(counts()).hasSize(2).containsOnly(List.of(1L, 2L, 0L, 0L));
  }

  @Test
  void aBreakersChangesAreEvents() {
    start("breaker.minimum-calls: 1", "breaker.probes: 1");
    site.send(get("/")).exchange().finish(Outcome.of(500));
    assertThat(site.weir.control().rules().get(0).breaker()).contains("open");
    site.clock.advance(Duration.ofMinutes(1));
    send("/");
    assertThat(events)
        .containsExactly(
            "BREAKER default 192.0.2.1: open",
            "BREAKER default 192.0.2.1: half-open",
            "BREAKER default 192.0.2.1: closed");
  }

  @Test
  void aListenerThatThrowsHarmsNoRequestAndFillsNoLog() {
    site = new Site("limit: 0");
    site.weir
        .control()
        .addListener(
            event -> {
              throw new AssertionError("hunter2");
            });
    site.weir.control().addListener(event -> events.add(event.detail()));
    try (var logs = new Logs()) {
      assertThat(Stream.generate(() -> site.status(get("/"))).limit(100)).containsOnly(429);
      assertThat(logs.lines()).singleElement().asString().doesNotContain("hunter2");
    }
    assertThat(events).hasSize(100);
  }

  @Test
  void secretKeysAreShownAsHashes() {
    start("limit: 0", "by: user + header:Key", "ban: 1h");
    try (var logs = new Logs()) {
      site.send(get("/").with("User", "ann\r\n").with("Key", "hunter2"));
      site.weir.rule("default").tryAcquire("hunter3");
      assertThat(site.weir.control().rules().get(0).mostRefused(9))
          .extracting(refused -> refused.client().toString().replaceAll("#[\\w-]{10}", "#"))
          .containsExactlyInAnyOrder("ann?? + #", "#");
      assertThat(events + " " + logs.lines()).contains("banned ann??").doesNotContain("hunter");
    }
  }

  @Test
  void theMostRefusedStandOutOfAFloodAndCanBeUnbanned() {
    site = new Site("limit: 0", "ban: manual");
    for (int i = 0; i < 20_000; i++) {
      site.send(get("/").from("10.0." + i / 256 + "." + i % 256));
      site.clock.advance(Duration.ofMillis(10));
      site.send(get("/").from(i % 4 == 0 ? "2001:db8::1" : "192.0.2.7"));
    }
    List<RuleStatus.Refused> most = site.weir.control().rules().get(0).mostRefused(2);
    assertThat(most)
        .extracting(r -> r.client().toString())
        .containsExactly("192.0.2.7", "2001:db8:0:0:0:0:0:1");
    assertThat(most.get(0).times()).isBetween(14_900L, 15_000L);
    site.weir.rule("default").client("2001:db8::5").ban(Duration.ofHours(1));
    assertThat(most.get(1).client().bannedFor()).isEqualTo(Duration.ofHours(1));
  }

  @Test
  void itSaysWhichRulesARequestWouldMeetAndChargesNone() {
    start(
        "exempt: /health",
        "limit: 1/h",
        "rules.api.match: /api/*",
        "rules.api.except: role=admin",
        "rules.api.limit: 1/h");
    Control control = site.weir.control();
    assertThat(control.explain(get("/api/x")).rules()).containsExactly("default", "api");
    assertThat(control.explain(get("/api").with("Role", "admin")).excepted())
        .containsExactly("api");
    assertThat(control.explain(get("/health")).isExempt()).isTrue();
    assertThat(site.status(get("/api/x"))).isEqualTo(200);
  }
}
