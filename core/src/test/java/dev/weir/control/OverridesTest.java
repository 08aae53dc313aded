package dev.weir.control;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.spi.Outcome;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverridesTest {
  private final Site site =
      new Site(
          "rules.api.match: /api",
          "rules.api.limit: 2/h",
          "rules.api.plan: header:Plan",
          "rules.api.plans.pro: 5/h",
          "rules.export.match: /export",
          "rules.export.concurrency: 1",
          "rules.export.wait: 1h",
          "rules.stock.match: /stock",
          "rules.stock.breaker.minimum-calls: 1",
          "rules.trial.match: /trial",
          "rules.trial.limit: 1/h",
          "rules.trial.mode: shadow");
  private final Control control = site.weir.control();

  @AfterEach
  void stop() {
    site.weir.close();
  }

  private String remaining(String plan) {
    return site.send(get("/api").with("Plan", plan)).headers().get("X-RateLimit-Remaining");
  }

  @Test
  void aLimitChangesAtOnceKeepsTheUsageAndIsLoggedAndUndone() {
    remaining("free");
    try (var logs = new Logs()) {
      control.override("rules.api.limit", "10/h", "ann\nWARNING forged");
      control.override("rules.api.plans.pro", "100/h", "ann");
      assertThat(List.of(remaining("free"), remaining("pro"))).containsExactly("8", "97");
      assertThat(control.undo("rules.api.limit", "bob")).isTrue();
      assertThat(control.undo("rules.api.limit", "bob")).isFalse();
      assertThat(logs.lines())
          .containsExactly(
              "Weir's override rules.api.limit = 10/h, by ann WARNING forged.",
              "Weir's override rules.api.plans.pro = 100/h, by ann.",
              "Weir's override rules.api.limit is undone by bob.");
    }
    assertThat(site.status(get("/api"))).isEqualTo(429);
  }

  @Test
  void oneThatIsAcceptedIsInForce() {
    control.override("rules.trial.mode", "off", "ann");
    assertThatThrownBy(() -> control.override("rules.trial.limit", "unlimited", "ann"))
        .hasMessageContaining("does nothing");
  }

  @Test
  void oneForAWhileRunsOut() {
    control.override("rules.api.mode", "degrade", "ann", Duration.ofMinutes(5));
    assertThat(site.status(get("/api"))).isEqualTo(503);
    site.clock.advance(Duration.ofMinutes(5));
    until("it has run out", () -> control.overrides().isEmpty());
    assertThat(site.status(get("/api"))).isEqualTo(200);
  }

  @Test
  void moreSlotsLetAWaiterInAndFewerLoseNone() {
    Site.Answer first = site.send(get("/export"));
    var second = CompletableFuture.supplyAsync(() -> site.send(get("/export")));
    until("it waits", () -> site.weir.rule("export").waiting() == 1);
    control.override("rules.export.concurrency", "auto", "ann");
    assertThat(second.join().status()).isEqualTo(200);
    control.undo("rules.export.concurrency", "ann");
    assertThat(site.weir.rule("export").inFlight()).isEqualTo(2);
    List.of(first, second.join()).forEach(Site.Answer::end);
    assertThat(site.weir.rule("export").inFlight()).isZero();
  }

  @Test
  void aForcedBreakerStaysAsItIsWhateverTheCallsDo() {
    control.override("rules.stock.breaker", "open", "ann");
    site.clock.advance(Duration.ofDays(1));
    assertThat(site.status(get("/stock"))).isEqualTo(503);
    control.override("rules.stock.breaker", "closed", "ann");
    site.send(get("/stock")).exchange().finish(Outcome.of(500));
    assertThat(site.status(get("/stock"))).isEqualTo(200);
    control.undo("rules.stock.breaker", "ann");
    site.send(get("/stock")).exchange().finish(Outcome.of(500));
    assertThat(site.status(get("/stock"))).isEqualTo(503);
  }

  @Test
  void theMasterSwitchDegradesAllThatAnEnforcedRuleMatchesButTheOperatorsPaths() {
    control.exempt("/stock");
    control.override(Control.MASTER_SWITCH, "degrade", "ann");
    assertThat(
            Stream.of("/api", "/export", "/stock", "/trial", "/other")
                .map(p -> site.status(get(p))))
        .containsExactly(503, 503, 200, 200, 200);
    assertThat(site.status(get("/stock").with("Sec-WebSocket-Version", "13"))).isEqualTo(503);
    control.undo(Control.MASTER_SWITCH, "ann");
    assertThat(remaining("free")).isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource({
    "rules.api.limit,     5/mni,     Did you mean \"5/min\"",
    "rules.api.limit,     '',        needs a value",
    "rules.api.limit,     ${PATH},   no placeholder",
    "rules.apo.limit,     5/min,     Did you mean \"api\"",
    "rules.api.by,        user,      an override changes",
    "rules.api.plans.top, 5/min,     no such plan",
    "rules.api.breaker,   open,      has no breaker",
    "rules.stock.breaker, ajar,      'open, closed'",
    "rules.api.mode,      of,        Did you mean \"off\"",
    "rules.trial.limit,   unlimited, does nothing",
    "store,               memory,    expected a key",
    "master-switch,       off,       set to degrade",
  })
  void anInvalidOneIsRefusedWithTheCause(String key, String value, String cause) {
    assertThatThrownBy(() -> control.override(key, value, "ann"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
    assertThat(control.overrides()).isEmpty();
    assertThat(remaining("free")).isEqualTo("1");
  }
}
