package dev.weir.memory;

import static dev.weir.testing.FakeRequest.get;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Decision;
import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.testing.Site;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A user's own shared store, while it is up. */
class OwnStoreTest {
  private static Site site(String... settings) {
    return new Site(Weir.builder().set("store-timeout", "1min"), settings);
  }

  @Test
  void isFoundByItsSchemeAndNeedsANamespace() {
    Weir.Builder builder = Weir.builder().store("map://anywhere").set("limit", "1/h");
    assertThatIllegalArgumentException()
        .isThrownBy(builder::build)
        .withMessageContaining("needs a namespace");
    try (Weir weir = builder.namespace("shop").secret("s3cret").build()) {
      assertThat(weir.rule("default").tryAcquire("a").allowed()).isTrue();
      assertThat(weir.rule("default").tryAcquire("a").allowed()).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"header:Key", "cookie:c", "session", "query:q", "user", "ip + header:Key"})
  void seesOnlyHashes(String by) {
    Site site = site("namespace: shop", "limit: 5/min", "by: " + by);
    try (Weir weir = site.weir) {
      site.send(
          get("/?q=pw")
              .with("Key", "pw")
              .with("Cookie-c", "pw")
              .with("Session", "pw")
              .with("User", "pw"));
      weir.rule("default").tryAcquire("{slot}" + "x".repeat(7000));
      assertThat(site.provider.opened.keys())
          .filteredOn(key -> !key.startsWith("(probe)"))
          .hasSize(2)
          .allMatch(key -> key.matches("default:1min:[\\w-]{22}"));
    }
  }

  @Test
  void aSecretKeysTheHashes() {
    assertThat(keys("secret: one"))
        .isEqualTo(keys("secret: one"))
        .isNotEqualTo(keys("secret: two"))
        .isNotEqualTo(keys("mode: enforce"));
  }

  private static Set<String> keys(String setting) {
    Site site = site("namespace: shop", "limit: 5/min", setting);
    try (Weir weir = site.weir) {
      weir.rule("default").tryAcquire("+15550100");
      return site.provider.opened.keys();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1/s", "1/s fixed", "1/s paced"})
  void aRefusalIsRememberedForAMomentAndItsWaitStaysTrue(String limit) {
    Site site = site("namespace: shop", "limit: " + limit);
    try (Weir weir = site.weir) {
      Limiter limiter = weir.rule("default");
      limiter.tryAcquire("a");
      int before = site.provider.opened.calls();
      for (int millis = 0; millis < 1000; millis++) {
        Decision refused = limiter.tryAcquire("a");
        assertThat(refused.retryAfter())
            .isEqualTo(ofMillis(1000 - millis))
            .isEqualTo(refused.resetAfter());
        site.clock.advance(ofMillis(1));
      }
      assertThat(site.provider.opened.calls() - before).isEqualTo(4);
      assertThat(limiter.tryAcquire("a").allowed()).isTrue();
    }
  }

  @Test
  void aRememberedRefusalHoldsForThatCostOnly() {
    try (Weir weir = site("namespace: shop", "limit: 5/h").weir) {
      Limiter limiter = weir.rule("default");
      limiter.tryAcquire("a", 3);
      assertThat(limiter.tryAcquire("a", 3).allowed()).isFalse();
      assertThat(limiter.tryAcquire("a", 2).allowed()).isTrue();
    }
  }
}
