package dev.weir.it.redis;

import dev.weir.it.harness.War;
import dev.weir.redis.testing.RedisServer;
import java.nio.file.Path;
import java.util.UUID;

/** WARs that use the Redis store. */
public final class Wars {
  private static final Path JARS = Path.of("..", "runtimes", "redis", "target", "jars");

  private Wars() {}

  /** With a namespace of its own, and a timeout that a busy machine does not reach. */
  static War on(RedisServer redis) {
    return on(redis, new War());
  }

  /** The same, for a WAR that has been begun. */
  public static War on(RedisServer redis, War war) {
    return war.jars(JARS)
        .contextParam("weir.store", redis.url())
        .contextParam("weir.secret", "s3cret")
        .contextParam("weir.namespace", UUID.randomUUID().toString())
        .contextParam("weir.store-timeout", "20s");
  }

  static War withJars() {
    return new War().jars(JARS);
  }

  static War withFilter(War war) {
    return war.weirFilter("weir").okServlet("/*");
  }
}
