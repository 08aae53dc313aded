package dev.weir.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.Weir;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operator lowers a limit while a flood is under way. */
class LoweredLimitTest {
  @ParameterizedTest
  @ValueSource(strings = {"%1$d/1000d", "%1$d/1000d burst %1$d"})
  void theFloodDoesNotFreeThoseWhomItHasExhausted(String limit) {
    try (Weir weir =
        Weir.builder().store("memory").set("limit", limit.formatted(1000)).maxKeys(10).build()) {
      Limiter limiter = weir.rule("default");
      limiter.tryAcquire("ann", 20);
      weir.control().override("rules.default.limit", limit.formatted(10), "bob");
      assertThat(limiter.tryAcquire("ann").allowed()).isFalse();

      IntStream.range(0, 100).forEach(i -> limiter.tryAcquire("flood" + i));

      assertThat(limiter.tryAcquire("ann").allowed()).isFalse();
    }
  }

  @Test
  void norWhereAnotherPlanLiesBetweenTheOldLimitAndTheNew() {
    Weir.Builder builder = Weir.builder().set("rules.api.limit", "100/d").maxKeys(10);
    try (Weir weir = builder.set("rules.api.plans.pro", "50/d").build()) {
      Limiter limiter = weir.rule("api");
      limiter.tryAcquire("ann", 10);
      weir.control().override("rules.api.limit", "10/d", "bob");

      IntStream.range(0, 100).forEach(i -> limiter.tryAcquire("flood" + i, 5));

      assertThat(limiter.tryAcquire("ann").allowed()).isFalse();
    }
  }
}
