package dev.weir;

import static dev.weir.testing.FakeRequest.get;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.fallback.Steps;
import dev.weir.rule.Condition;
import dev.weir.rule.HeaderStyle;
import dev.weir.rule.Limit;
import dev.weir.rule.Source;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import java.time.Duration;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;

class WeirTest {
  private static Site sms(String limit, String... more) {
    return new Site(
        Weir.builder().set("rules.sms.match", "none").set("rules.sms.limit", limit), more);
  }

  @Test
  void decidesForEachKey() {
    Site site = sms("2/min");
    Limiter sms = site.weir.rule("sms");
    Decision first = sms.tryAcquire("a");
    assertThat(first.allowed()).isTrue();
    assertThat(first.limit()).isEqualTo(2);
    assertThat(first.remaining()).isEqualTo(1);
    assertThat(first.retryAfter()).isZero();

    site.clock.advance(ofSeconds(10));
    sms.tryAcquire("a");
    Decision refused = sms.tryAcquire("a");
    assertThat(refused.allowed()).isFalse();
    assertThat(refused.retryAfter()).isEqualTo(ofSeconds(50));
    assertThat(refused.resetAfter()).isEqualTo(ofMinutes(1));
    assertThat(sms.tryAcquire("b").allowed()).isTrue();
  }

  @Test
  void takesACost() {
    Limiter sms = sms("10/min", "rules.sms.cost: 3").weir.rule("sms");
    assertThat(sms.tryAcquire("a").remaining()).isEqualTo(7);
    assertThat(sms.tryAcquire("a", 5).remaining()).isEqualTo(2);
    assertThat(sms.tryAcquire("a", 0).remaining()).isEqualTo(2);
    assertThat(sms.tryAcquire("a", 11).retryAfter()).isEqualTo(Decision.NEVER);
    assertThatIllegalArgumentException().isThrownBy(() -> sms.tryAcquire("a", -1));
  }

  @Test
  void describesTheTightestLimitAndWaitsForTheSlowest() {
    Site site = sms("1/s, 2/h");
    Limiter sms = site.weir.rule("sms");
    assertThat(sms.tryAcquire("a").limit()).isEqualTo(1);
    site.clock.advance(ofSeconds(1));
    sms.tryAcquire("a");
    assertThat(sms.tryAcquire("a").retryAfter()).isEqualTo(ofSeconds(3599));
  }

  @Test
  void aGlobalRuleIgnoresTheKey() {
    Limiter sms = sms("1/min", "rules.sms.by: global").weir.rule("sms");
    sms.tryAcquire("a");
    assertThat(sms.tryAcquire("b").allowed()).isFalse();
  }

  @Test
  void sharesItsCountWithRequests() {
    var site = new Site("limit: 2/min", "by: user");
    site.send(get("/").with("User", "alice"));
    assertThat(site.weir.rule("default").tryAcquire("alice").remaining()).isZero();
  }

  @Test
  void followsTheMode() {
    assertThat(sms("0", "rules.sms.mode: off").weir.rule("sms").tryAcquire("a").remaining())
        .isEqualTo(Long.MAX_VALUE);
    Decision degraded = sms("9/s", "rules.sms.mode: degrade").weir.rule("sms").tryAcquire("a");
    assertThat(degraded.allowed()).isFalse();
    assertThat(degraded.retryAfter()).isPositive();

    Limiter shadow = sms("1/min", "rules.sms.mode: shadow").weir.rule("sms");
    try (var logs = new Logs()) {
      for (int i = 0; i < 100; i++) {
        assertThat(shadow.tryAcquire("+15550100").allowed()).isTrue();
      }
      assertThat(logs.lines())
          .singleElement()
          .asString()
          .contains("sms", "would have refused")
          .doesNotContain("555");
    }
  }

  @Test
  void namesTheRuleThatWasProbablyMeant() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> sms("1/s").weir.rule("smss"))
        .withMessageContaining("Did you mean \"sms\"?");
  }

  @Test
  void everySettingHasATypedForm() {
    var site =
        new Site(
            Weir.builder()
                .config("none")
                .maxKeys(10)
                .trustedProxies("192.0.2.0/24")
                .clientIpHeader("X-Real-IP")
                .ipv6Prefix(48)
                .headers(HeaderStyle.IETF)
                .timeZone(ZoneId.of("+02:00"))
                .exempt(Condition.path("/api/health"))
                .rule(
                    "api",
                    rule ->
                        rule.match(Condition.method("GET").and(Condition.path("/api/*")))
                            .except(Condition.role("admin"))
                            .by(Source.ip(), Source.header("App"))
                            .limit(Limit.of(2, Duration.ofDays(1)).fixed())
                            .cost(2)
                            .fallback(Steps.redirect("/busy"))));
    assertThat(
            site.send(get("/api/a").with("App", "x").with("X-Real-IP", "2001:db8:0:1::1"))
                .headers())
        .containsOnlyKeys("RateLimit", "RateLimit-Policy")
        .containsEntry("RateLimit", "\"api\";r=0;t=79200;a=0;w=79200");
    assertThat(
            site.send(get("/api/a").with("App", "x").with("X-Real-IP", "2001:db8:0:2::1"))
                .headers())
        .containsEntry("Location", "/shop/busy");
    assertThat(site.send(get("/api/a").with("Role", "admin")).headers()).isEmpty();
    assertThat(site.send(get("/api/health")).headers()).isEmpty();
  }

  @Test
  void typedCallsChangeARuleThatTextGives() {
    var site = new Site(Weir.builder().rule("default", rule -> rule.cost(2)), "limit: 5/s");
    assertThat(site.weir.rule("default").tryAcquire("a").remaining()).isEqualTo(3);
  }

  @Test
  void closesItsStoreOnce() {
    Site site = sms("1/s");
    site.weir.close();
    site.weir.close();
    assertThat(site.provider.opened.closings()).isEqualTo(1);
  }
}
