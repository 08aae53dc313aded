package dev.weir.it.redis;

import dev.weir.it.harness.Container;
import dev.weir.it.harness.Platform;
import org.junit.jupiter.api.extension.RegisterExtension;

class FilterOnRedisIT extends OnRedis {
  @RegisterExtension
  static final Platform PLATFORM =
      new Platform(Container.TOMCAT_11, () -> Wars.on(redis), Wars::withFilter);
}
