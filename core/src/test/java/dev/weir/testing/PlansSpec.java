package dev.weir.testing;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.http.Request;
import dev.weir.http.RequestSource;
import dev.weir.testing.PolicyContract.Sites;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plans and calendar quotas. */
public abstract class PlansSpec {
  /** Gives the header Plan, unless that says that the look-up is down. */
  public static final class Billing implements RequestSource {
    @Override
    public String read(Request request) {
      if ("down".equals(request.header("Plan"))) {
        throw new IllegalStateException("billing is down for hunter2");
      }
      return request.header("Plan");
    }
  }

  private final Sites sites;

  PlansSpec(Sites sites) {
    this.sites = sites;
  }

  private static long passed(Site site, Supplier<FakeRequest> request) {
    return Stream.generate(request).limit(30).filter(r -> site.status(r) == 200).count();
  }

  private static Supplier<FakeRequest> on(String plan) {
    return () -> get("/").with("Plan", plan);
  }

  @ParameterizedTest
  @CsvSource({"pro,5", "v1.legacy,3", "top,30", "none,0", "PRO,2", "unknown,2"})
  void eachPlanHasItsLimitAndAnyOtherTheRules(String plan, long expected) {
    Site site =
        sites.start(
            "limit: 2/h",
            "plan: header:Plan",
            "plans.pro: 5/h",
            "plans.v1.legacy: 3/h",
            "plans.top: unlimited",
            "plans.none: 0");
    assertThat(passed(site, on(plan))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"4/month,10/month", "4/d,10/d", "1/d burst 4,2/d burst 10"})
  void anUpgradeKeepsTheUsage(String free, String pro) {
    Site site = sites.start("limit: " + free, "plan: header:Plan", "plans.pro: " + pro);
    assertThat(passed(site, on("free"))).isEqualTo(4);
    assertThat(site.send(on("pro").get()).headers())
        .containsEntry("X-RateLimit-Limit", "10")
        .containsEntry("X-RateLimit-Remaining", "5");
    assertThat(passed(site, on("pro"))).isEqualTo(5);
    assertThat(passed(site, on("free"))).isZero();
  }

  @Test
  void ofSeveralRolesTheFirstListedWins() {
    Site site = sites.start("limit: 1/h", "plan: role", "plans.staff: 7/h", "plans.member: 3/h");
    assertThat(passed(site, () -> get("/").with("Role", "member").with("Role", "staff")))
        .isEqualTo(7);
  }

  @Test
  void anUnlimitedPlanHasNoHeaders() {
    Site site =
        sites.start("limit: unlimited", "plan: header:Plan", "plans.trial: 1/h", "headers: ietf");
    assertThat(site.send(on("paid").get()).headers()).isEmpty();
    assertThat(site.send(on("trial").get()).headers()).containsKey("RateLimit");
  }

  @ParameterizedTest
  @CsvSource({"3/month,100/month", "3/d,100/d", "3/d burst 3,100/d burst 100"})
  void whileTheLookUpThrowsAQuotaCountsWithoutRefusing(String free, String pro) {
    Site site =
        sites.start(
            "limit: 8/min, " + free,
            "plan: class:" + Billing.class.getName(),
            "plans.pro: " + pro,
            "headers: x-ratelimit, ietf");
    try (var logs = new Logs()) {
      assertThat(passed(site, on("down"))).isEqualTo(8);
      assertThat(logs.lines()).singleElement().asString().contains("plan").doesNotContain("hunter");
    }
    assertThat(site.send(on("down").get()).headers())
        .containsEntry("Retry-After", "60")
        .containsEntry("RateLimit-Policy", "\"default-1min\";q=8;w=60");
    assertThat(site.send(on("pro").get()).headers()).containsEntry("X-RateLimit-Remaining", "91");
  }

  @Test
  void javaCallersNameThePlan() {
    Site site =
        sites.start("rules.sms.match: none", "rules.sms.limit: 1/h", "rules.sms.plans.pro: 3/h");
    Limiter sms = site.weir.rule("sms");
    assertThat(sms.tryAcquire("ann").remaining()).isZero();
    assertThat(sms.plan("pro").tryAcquire("ann").remaining()).isEqualTo(1);
    assertThat(sms.plan("pro").forKey("ann").call(() -> "sent")).isEqualTo("sent");
    assertThat(sms.plan("pro").tryAcquire("ann").allowed()).isFalse();
    assertThat(sms.plan("gold").tryAcquire("bob").limit()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin,    2030-02-10T12:00:00Z, 2030-02-28T23:00:00Z",
    "Europe/Berlin,    2032-02-10T12:00:00Z, 2032-02-29T23:00:00Z",
    "Europe/Berlin,    2030-03-10T12:00:00Z, 2030-03-31T22:00:00Z",
    "America/New_York, 2030-11-01T12:00:00Z, 2030-12-01T05:00:00Z",
  })
  void aMonthTurnsOverAtLocalMidnight(String zone, Instant start, Instant midnight) {
    Site site = sites.start("limit: 3/month", "time-zone: " + zone);
    site.clock.set(start);
    assertThat(passed(site, on(""))).isEqualTo(3);
    site.clock.set(midnight.minusSeconds(1));
    assertThat(site.send(get("/")).headers())
        .containsEntry("Retry-After", "1")
        .containsEntry("X-RateLimit-Reset", Long.toString(midnight.getEpochSecond()));
    site.clock.advance(Duration.ofSeconds(1));
    assertThat(passed(site, on(""))).isEqualTo(3);
  }
}
