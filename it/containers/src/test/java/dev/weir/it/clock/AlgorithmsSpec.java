package dev.weir.it.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Each algorithm as a timeline. */
@TestInstance(PER_CLASS)
abstract class AlgorithmsSpec {
  private App app;
  private Instant start = Instant.parse("2030-01-01T00:00:00Z");

  @BeforeAll
  void deploy(Deployer deployer) {
    String yaml =
        """
        store: memory
        time-zone: Asia/Tokyo
        headers: x-ratelimit, ietf
        rules:
          sliding: {match: /sliding, limit: 20/2s}
          fixed:   {match: /fixed,   limit: 3/min fixed}
          month:   {match: /month,   limit: 2/month}
          bucket:  {match: /bucket,  limit: 1/s burst 5}
          paced:   {match: /paced,   limit: 5/s paced}
          both:    {match: /both,    limit: [1000/d, 10/s]}
        """;
    app = deployer.deploy(deployer.war().fakeClock().yaml(yaml));
  }

  /** Time only moves forward: each test begins on the 1st of January of another year. */
  @BeforeEach
  void beginAYear() {
    start = start.atZone(ZoneOffset.UTC).plusYears(1).toInstant();
    app.setClock(start);
  }

  private void at(long millis) {
    app.setClock(start.plusMillis(millis));
  }

  @Test
  void aSlidingWindowReturnsEachPermitOnePeriodAfterItWasTaken() {
    Call call = app.get("/sliding");

    assertThat(call.status()).isEqualTo(200);
    at(1900);
    assertThat(call.exhaust()).isEqualTo(19);
    at(1999);
    assertThat(call.exhaust()).isZero();
    at(2000);
    assertThat(call.exhaust()).isEqualTo(1);
    at(3899);
    assertThat(call.exhaust()).isZero();
    at(3900);
    assertThat(call.exhaust()).isEqualTo(19);
  }

  @Test
  void aFixedWindowBeginsWithTheMinuteOfTheClock() {
    Call call = app.get("/fixed");

    at(50_000);
    assertThat(call.exhaust()).isEqualTo(3);
    at(59_999);
    assertThat(call.exhaust()).isZero();
    at(60_000);
    assertThat(call.exhaust()).isEqualTo(3);
  }

  @Test
  void aMonthEndsAtMidnightInTheTimeZone() {
    Call call = app.get("/month");
    Instant februaryInTokyo = start.plus(Duration.ofDays(31).minusHours(9));

    assertThat(call.exhaust()).isEqualTo(2);
    assertThat(call.send().reset()).isEqualTo(februaryInTokyo.getEpochSecond());
    app.setClock(februaryInTokyo.minusMillis(1));
    assertThat(call.exhaust()).isZero();
    app.setClock(februaryInTokyo);
    assertThat(call.exhaust()).isEqualTo(2);
  }

  @Test
  void aTokenBucketRefillsAtItsRateUpToItsBurst() {
    Call call = app.get("/bucket");

    assertThat(call.exhaust()).isEqualTo(5);
    at(2500);
    assertThat(call.exhaust()).isEqualTo(2);
    at(3000);
    assertThat(call.exhaust()).isEqualTo(1);
    at(60_000);
    assertThat(call.exhaust()).isEqualTo(5);
  }

  @Test
  void aLeakyBucketAdmitsOneAtATime() {
    Call call = app.get("/paced");

    assertThat(call.exhaust()).isEqualTo(1);
    at(199);
    assertThat(call.exhaust()).isZero();
    at(200);
    assertThat(call.exhaust()).isEqualTo(1);
    at(60_000);
    assertThat(call.exhaust()).isEqualTo(1);
  }

  @Test
  void aRefusedBurstLeavesTheDailyQuota() {
    Call call = app.get("/both");

    assertThat(call.statuses(1000)).filteredOn(status -> status == 200).hasSize(10);
    assertThat(call.send().list("RateLimit")).anyMatch(l -> l.startsWith("\"both-1d\";r=990;"));
  }
}
