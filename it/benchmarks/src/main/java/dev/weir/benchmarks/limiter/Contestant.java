package dev.weir.benchmarks.limiter;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Quota;
import io.github.bucket4j.local.SynchronizationStrategy;
import java.util.function.Predicate;

/** Everything that can be asked whether a client may pass. */
enum Contestant {
  WEIR_WINDOW,
  WEIR_BUCKET,
  /** A window, in one of three plans that each call names. */
  WEIR_PLAN,
  BUCKET4J,
  BUCKET4J_SYNC,
  RESILIENCE4J,
  GUAVA,
  SENTINEL,
  /** A floor: reads the clock, and lets everybody pass. */
  CLOCK,
  /** A floor: reads a bounded cache without expiry, and lets everybody pass. */
  CAFFEINE,
  /** A floor: the {@link Least} that a limiter does. */
  LEAST;

  static Contestant named(String word) {
    return Axis.constant(Contestant.class, word);
  }

  Predicate<String> limiter(Quota quota) {
    return switch (this) {
      case WEIR_WINDOW -> weir(Peers.weir(), quota.window());
      case WEIR_BUCKET -> weir(Peers.weir(), quota.bucket());
      case WEIR_PLAN -> plan(quota);
      case BUCKET4J -> Peers.bucket4j(quota, SynchronizationStrategy.LOCK_FREE);
      case BUCKET4J_SYNC -> Peers.bucket4j(quota, SynchronizationStrategy.SYNCHRONIZED);
      case RESILIENCE4J -> Peers.resilience4j(quota);
      case GUAVA -> Peers.guava(quota);
      case SENTINEL -> Peers.sentinel(quota);
      case CLOCK -> key -> System.nanoTime() != Long.MIN_VALUE;
      case CAFFEINE -> caffeine();
      case LEAST -> {
        var least = new Least();
        yield key -> least.count(key) > 0;
      }
    };
  }

  static Predicate<String> weir(Weir.Builder builder, String limit) {
    Limiter limiter = builder.set("rules.api.limit", limit).build().rule("api");
    return key -> limiter.tryAcquire(key).allowed();
  }

  private static Predicate<String> plan(Quota quota) {
    Limiter limiter = Peers.weir(Peers.plans(quota)).build().rule("api");
    return key -> limiter.plan("pro").tryAcquire(key).allowed();
  }

  private static Predicate<String> caffeine() {
    LoadingCache<String, Boolean> cache =
        Caffeine.newBuilder().maximumSize(Peers.MAX_CLIENTS).build(key -> true);
    return cache::get;
  }
}
