package dev.weir.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.Weir;
import java.util.stream.IntStream;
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
}
