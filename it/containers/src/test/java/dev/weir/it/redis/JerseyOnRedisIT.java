package dev.weir.it.redis;

import dev.weir.it.KnownGaps;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.Gaps;
import dev.weir.it.harness.Platform;
import dev.weir.it.harness.Rest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("matrix")
class JerseyOnRedisIT extends OnRedis {
  @RegisterExtension
  static final Platform PLATFORM =
      new Platform(
          Container.JETTY_EE10,
          () -> Wars.on(redis).runtime(Rest.JERSEY_3),
          Platform::withProvider);

  @RegisterExtension static final Gaps GAPS = KnownGaps.JERSEY;
}
