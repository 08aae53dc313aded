package dev.weir.stress;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.cache.CacheEntries;
import dev.weir.redis.RedisUrls;
import java.io.ByteArrayOutputStream;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.logging.Logger;

/** What Jazzer calls. To each target's own checks it adds one: time grows as the input does. */
public final class Fuzz {
  static final Map<String, Target> TARGETS =
      Map.ofEntries(
          entry("limits", Texts::limits),
          entry("conditions", Texts::conditions),
          entry("settings", Texts::settings),
          entry("rules-files", Texts::rulesFiles),
          entry("redis-urls", RedisUrls::check),
          entry("addresses", Addresses::literals),
          entry("forwarding", Addresses::forwarding),
          entry("paths", Requests::paths),
          entry("accept", Requests::accept),
          entry("tickets", Requests::tickets),
          entry("forms", Bodies::forms),
          entry("multipart", Bodies::multipart),
          entry("json", Bodies::json),
          entry("cache-headers", CacheHeaders::check),
          entry("cache-entries", CacheEntries::check),
          entry("overrides", StoredValues::overrides));

  private static final Logger LOG = Logger.getLogger("dev.weir");
  private static final int STRETCHED_ONE_IN = 300;
  private static final int LONG = 32_000;
  private static final long SLOW_NANOS = 100_000_000;

  private static Target target;

  private Fuzz() {}

  public static void fuzzerInitialize(String[] args) {
    LOG.setUseParentHandlers(false);
    target = TARGETS.get(args[0]);
  }

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    target.check(input);
    // Seeded by the input, so that a finding can be run again.
    var random = new Random(Arrays.hashCode(input));
    if (input.length > 0 && random.nextInt(STRETCHED_ONE_IN) == 0) {
      int from = random.nextInt(input.length);
      checkGrowth(input, from, Math.min(input.length, from + 1 + random.nextInt(6)));
    }
  }

  /** Four times the length takes four times as long in a linear parser, and 16 in a quadratic. */
  private static void checkGrowth(byte[] input, int from, int to) throws Exception {
    byte[] longer = stretch(input, from, to, LONG);
    if (nanos(longer) > SLOW_NANOS) {
      byte[] shorter = stretch(input, from, to, LONG / 4);
      assertThat(Math.min(nanos(longer), nanos(longer)))
          .as("CPU nanoseconds with bytes %d to %d repeated up to %d", from, to, LONG)
          .isLessThan(Math.max(SLOW_NANOS, 10 * nanos(shorter)));
    }
  }

  private static byte[] stretch(byte[] input, int from, int to, int length) {
    var out = new ByteArrayOutputStream();
    out.write(input, 0, from);
    while (out.size() < length) {
      out.write(input, from, to - from);
    }
    out.write(input, from, input.length - from);
    return out.toByteArray();
  }

  private static long nanos(byte[] input) throws Exception {
    var threads = ManagementFactory.getThreadMXBean();
    long start = threads.getCurrentThreadCpuTime();
    target.check(input);
    return threads.getCurrentThreadCpuTime() - start;
  }
}
