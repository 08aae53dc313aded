package dev.weir.it.clock;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The times in the headers are true: not a second early, and not a second late. */
@TestInstance(PER_CLASS)
abstract class WaitsSpec {
  private App app;
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");

  @BeforeAll
  void deploy(Deployer deployer) {
    String yaml =
        """
        headers: x-ratelimit, ietf
        rules:
          second:  {match: /second,  limit: 5/s}
          sliding: {match: /sliding, limit: 4/min}
          coarse:  {match: /coarse,  limit: 70/10min}
          fixed:   {match: /fixed,   limit: 4/h fixed}
          bucket:  {match: /bucket,  limit: 7/min burst 4}
          paced:   {match: /paced,   limit: 7/min paced}
          several: {match: /several, limit: [4/10s, 4/min]}
        """;
    app = deployer.deploy(deployer.war().fakeClock().yaml(yaml));
  }

  @BeforeEach
  void letEveryLimitRecover() {
    advance(ofHours(24).plusMillis(130));
  }

  private void advance(Duration duration) {
    now = now.plus(duration);
    app.setClock(now);
  }

  /** Spends a limit in two parts, so that "more quota" and "all quota" are different times. */
  private Response refusalOf(Call call) {
    call.send();
    advance(ofMillis(3300));
    call.exhaust();
    return call.send();
  }

  @Test
  void aShortWaitIsRoundedUpToOneSecond() {
    Call call = app.get("/second");
    assertThat(call.exhaust()).isEqualTo(5);

    assertThat(call.send().retryAfter()).isEqualTo(1);
    advance(ofMillis(999));
    assertThat(call.send().retryAfter()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/sliding", "/coarse", "/fixed", "/bucket", "/paced", "/several"})
  void aClientThatWaitsForRetryAfterIsAdmitted(String path) {
    Call call = app.get(path);

    advance(ofSeconds(refusalOf(call).retryAfter() - 1));
    assertThat(call.status()).isEqualTo(429);
    advance(ofSeconds(1));
    assertThat(call.status()).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/sliding", "/coarse", "/fixed", "/bucket", "/paced", "/several"})
  void theAllowanceIsWholeAgainAtReset(String path) {
    Call early = app.get(path).peer("203.0.113.1");
    Call onTime = app.get(path).peer("203.0.113.2");
    early.exhaust();
    onTime.exhaust();
    Response refusal = onTime.send();

    advance(Duration.between(now, Instant.ofEpochSecond(refusal.reset() - 1)));
    assertThat((long) early.exhaust()).isLessThan(refusal.limit());
    advance(ofSeconds(1));
    assertThat((long) onTime.exhaust()).isEqualTo(refusal.limit());
  }

  @Test
  void resetWaitsForTheLastPermitAndIetfForTheNext() {
    Response refusal = refusalOf(app.get("/sliding"));

    assertThat(refusal.reset()).isEqualTo(now.plusSeconds(60).plusMillis(999).getEpochSecond());
    assertThat(refusal.retryAfter()).isEqualTo(57);
    assertThat(refusal.header("RateLimit")).isEqualTo("\"sliding\";r=0;t=57;a=0;w=57");
    assertThat(refusal.header("RateLimit-Policy")).isEqualTo("\"sliding\";q=4;w=60");
  }

  @Test
  void aClockThatIsSetBackGivesNoPermitsAndFreezesNobody() {
    Call call = app.get("/sliding");
    call.exhaust();

    advance(ofHours(-1));
    Response refusal = call.send();
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.retryAfter()).isBetween(1L, 60L);
    advance(ofSeconds(refusal.retryAfter()));
    assertThat(call.exhaust()).isEqualTo(4);
  }
}
