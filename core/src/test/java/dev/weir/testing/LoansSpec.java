package dev.weir.testing;

import static dev.weir.testing.FakeRequest.get;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.control.Client;
import dev.weir.spi.Outcome;
import dev.weir.testing.PolicyContract.Sites;
import dev.weir.testing.Site.Answer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Permits that {@code count} has only lent. */
public abstract class LoansSpec {
  private static final String ADDRESS = "192.0.2.1";

  private final Sites sites;
  private Site site;

  LoansSpec(Sites sites) {
    this.sites = sites;
  }

  private List<Answer> inFlight(int requests) {
    return Stream.generate(() -> site.send(get("/"))).limit(requests).toList();
  }

  private static void end(List<Answer> requests, Outcome outcome) {
    requests.forEach(request -> request.exchange().finish(outcome));
  }

  private Client client() {
    return site.weir.rule("default").client(ADDRESS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"20/15min", "20/h fixed", "20/month", "1/15min burst 20"})
  void aRequestThatOnlyLoansHoldBackIsToldASecond(String limit) {
    site = sites.start("limit: " + limit, "count: 401", "headers: ietf");
    List<Answer> logins = inFlight(20);

    Answer refused = site.send(get("/"));
    assertThat(refused.headers()).containsEntry("Retry-After", "1");
    assertThat(refused.headers().get("RateLimit")).containsPattern("t=1\\b");
    assertThat(site.weir.rule("default").tryAcquire(ADDRESS).retryAfter()).isEqualTo(ofSeconds(1));

    end(logins, Outcome.of(200));
    assertThat(site.status(get("/"))).isEqualTo(200);
  }

  @Test
  void onceTheLoansHaveCountedTheWaitIsTheLimits() {
    site = sites.start("limit: 3/15min", "count: 401");
    List<Answer> logins = inFlight(3);
    end(logins.subList(0, 2), Outcome.of(401));
    assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "1");

    end(logins, Outcome.UNKNOWN);
    assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "900");
  }

  @Test
  void anotherRuleThatIsUsedUpGivesItsOwnWait() {
    site =
        sites.start(
            "rules.login.match: /*",
            "rules.login.limit: 1/15min",
            "rules.login.count: 401",
            "rules.all.match: /*",
            "rules.all.limit: 1/min");
    inFlight(1);
    assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "60");
  }

  @ParameterizedTest
  @ValueSource(strings = {"3/h", "3/h fixed", "3/month", "1/h burst 3"})
  void anUnknownStatusStaysChargedAndBansNobody(String limit) {
    site = sites.start("limit: " + limit, "count: 402", "ban: 1d");
    end(inFlight(2), Outcome.of(402));
    end(inFlight(1), Outcome.UNKNOWN);

    for (int minutes : new int[] {0, 11, 40}) {
      site.clock.advance(ofMinutes(minutes));
      assertThat(site.status(get("/"))).isEqualTo(429);
      assertThat(client().bannedFor()).isZero();
    }
  }

  @Test
  void anUnknownStatusUnderAFastPlanBansNobodyUnderASlowOne() {
    site =
        sites.start(
            "limit: 1/min burst 3",
            "plan: header:Plan",
            "plans.pro: 60/min burst 3",
            "count: 402",
            "ban: 1d");
    for (int i = 0; i < 3; i++) {
      site.send(get("/").with("Plan", "pro")).exchange().finish(Outcome.UNKNOWN);
    }
    site.clock.advance(ofSeconds(61));
    end(inFlight(1), Outcome.of(402));

    assertThat(site.status(get("/"))).isEqualTo(429);
    assertThat(client().bannedFor()).isZero();
  }

  @Test
  void aRequestThatNeverEndsBansNobody() {
    site = sites.start("limit: 1/h", "count: 402", "ban: 1d");
    inFlight(1);
    assertThat(site.weir.rule("default").tryAcquire(ADDRESS).allowed()).isFalse();
    site.clock.advance(ofMinutes(11));

    assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "2940");
    assertThat(client().bannedFor()).isZero();
  }

  @Test
  void afterAResetAnUnknownStatusShieldsNobodyFromABan() {
    site = sites.start("limit: 1/h", "count: 402", "ban: 1d");
    end(inFlight(1), Outcome.UNKNOWN);
    client().reset();
    end(inFlight(1), Outcome.of(402));

    assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "86400");
  }
}
