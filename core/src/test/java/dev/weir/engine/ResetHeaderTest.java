package dev.weir.engine;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Site;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The reset is never earlier than the moment at which the allowance is whole again. */
class ResetHeaderTest {
  private Site site;

  @AfterEach
  void close() {
    site.weir.close();
  }

  private Duration resetIn() {
    long reset = Long.parseLong(site.send(get("/")).headers().get("X-RateLimit-Reset"));
    return Duration.ofSeconds(reset - site.clock.instant().getEpochSecond());
  }

  @ParameterizedTest
  @ValueSource(strings = {"2/min, 2/h", "2/h, 2/min"})
  void ofLimitsWithAsManyRemainingTheSlowerIsDescribed(String limits) {
    site = new Site("limit: " + limits);

    assertThat(resetIn()).hasHours(1);
  }

  @ParameterizedTest
  @CsvSource({"1min, 60", "2h, 120"})
  void aBannedClientIsToldTheLaterOfTheBansEndAndTheLimits(String ban, long minutes) {
    site = new Site("limit: 2/h", "ban: " + ban);
    site.send(get("/"));
    site.clock.advance(Duration.ofMinutes(30));
    site.send(get("/"));

    assertThat(resetIn()).hasMinutes(minutes);
  }
}
