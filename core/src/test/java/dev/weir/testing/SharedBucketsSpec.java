package dev.weir.testing;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.testing.PolicyContract.Sites;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Limits with different bursts on one bucket. */
public abstract class SharedBucketsSpec {
  private final Sites sites;
  private Site site;
  private Limiter narrow;
  private Limiter wide;

  SharedBucketsSpec(Sites sites) {
    this.sites = sites;
  }

  private void start(String narrowLimit, String wideLimit) {
    site = sites.start("limit: " + narrowLimit, "plan: user", "plans.pro: " + wideLimit);
    narrow = site.weir.rule("default");
    wide = narrow.plan("pro");
  }

  private static long drain(Limiter limiter) {
    return Stream.generate(() -> limiter.tryAcquire("ann").allowed()).takeWhile(is -> is).count();
  }

  private static long used(Limiter limiter) {
    return limiter.client("ann").usage().get(0).used();
  }

  @Test
  void aNarrowPlanErasesNothingForAWideOne() {
    start("10/s burst 20", "20/s burst 200");
    long admitted = 0;
    for (int round = 0; round < 25; round++) {
      admitted += drain(wide);
      site.clock.advance(ofMillis(120));
      admitted += drain(narrow);
    }
    assertThat(admitted).isBetween(225L, 260L);
  }

  @Test
  void aLoweredLimitOwesOnlyItsOwnBurstAndTheRestIsThereWhenItIsRaisedAgain() {
    start("1000/h burst 1000", "unlimited");
    narrow.tryAcquire("ann", 999);
    site.clock.advance(ofSeconds(1));
    narrow.tryAcquire("ann");
    site.weir.control().override("rules.default.limit", "10/h burst 10", "bob");

    assertThat(narrow.tryAcquire("ann").retryAfter()).isEqualTo(ofMinutes(6));
    site.clock.advance(ofMinutes(9));
    assertThat(narrow.tryAcquire("ann").allowed()).isTrue();
    assertThat(narrow.tryAcquire("ann").retryAfter()).isEqualTo(ofMinutes(3));

    site.weir.control().undo("rules.default.limit", "bob");
    assertThat(used(narrow)).isEqualTo(1000);
  }

  @Test
  void theNarrowLimitHasItsWholeBurstOnceThatHasDrained() {
    start("10/s burst 20", "10/s burst 200");
    drain(wide);
    site.clock.advance(ofSeconds(5));

    assertThat(narrow.tryAcquire("ann").remaining()).isEqualTo(19);
    assertThat(drain(narrow)).isEqualTo(19);
    assertThat(drain(wide)).isEqualTo(30);
  }

  @Test
  void theExcessOutlastsTheLifeOfTheNarrowBucket() {
    start("10/s burst 20", "10/s burst 200");
    drain(wide);
    site.clock.advance(ofMillis(100));
    drain(narrow);
    site.clock.advance(ofSeconds(10));
    Stream.of("bob", "cat", "dan").forEach(narrow::tryAcquire); // Newcomers sweep the memory store.

    assertThat(used(wide)).isEqualTo(100);
  }

  @Test
  void whatIsGivenBackUnderTheNarrowLimitComesOffBoth() {
    start("1/h burst 20", "1/h burst 200");
    drain(wide);
    narrow.client("ann").giveBack(5);
    assertThat(used(narrow)).isEqualTo(15);
    assertThat(used(wide)).isEqualTo(195);

    narrow.client("ann").giveBack(100);
    assertThat(used(narrow)).isZero();
    assertThat(used(wide)).isEqualTo(95);
  }

  @Test
  void aResetUnderALoweredLimitClearsTheExcessToo() {
    start("1/h burst 200", "unlimited");
    drain(narrow);
    site.weir.control().override("rules.default.limit", "1/h burst 20", "bob");
    narrow.client("ann").reset();
    site.weir.control().undo("rules.default.limit", "bob");

    assertThat(used(narrow)).isZero();
  }
}
