package dev.weir.it.redis;

import dev.weir.it.harness.War;
import dev.weir.redis.testing.RedisServer;
import java.nio.file.Path;
import java.util.UUID;

/** WARs that use the Redis store. */
final class Wars {
  private Wars() {}

  /** With a namespace of its own, and a timeout that a busy machine does not reach. */
  static War on(RedisServer redis) {
    return withJars()
        .contextParam("weir.store", redis.url())
        .contextParam("weir.secret", "s3cret")
        .contextParam("weir.namespace", UUID.randomUUID().toString())
        .contextParam("weir.store-timeout", "20s");
  }

  static War withJars() {
    return new War().jars(Path.of("..", "runtimes", "redis", "target", "jars"));
  }

  static War withFilter(War war) {
    return war.weirFilter("weir").okServlet("/*");
  }
}
