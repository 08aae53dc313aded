package dev.weir.benchmarks.limiter;

import com.alibaba.csp.sentinel.EntryType;
import com.alibaba.csp.sentinel.SphO;
import com.alibaba.csp.sentinel.slots.block.flow.param.ParamFlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.param.ParamFlowRuleManager;
import com.github.benmanes.caffeine.cache.CacheLoader;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.weir.Weir;
import dev.weir.benchmarks.harness.Quota;
import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.local.SynchronizationStrategy;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/** The other libraries, set up to limit each client and to forget idle ones, as Weir does. */
public final class Peers {
  /** Caffeine's {@code maximumSize} for the peers, and {@code max-keys} for Weir. */
  static final int MAX_CLIENTS = 2_000_000;

  private Peers() {}

  /** Weir, with room for as many clients as the others. */
  public static Weir.Builder weir() {
    return Weir.builder().config("none").store("memory").maxKeys(MAX_CLIENTS);
  }

  public static Weir.Builder weir(Map<String, String> settings) {
    Weir.Builder weir = weir();
    settings.forEach(weir::set);
    return weir;
  }

  /** A call that Redis did not decide is denied, and so fails the run. */
  public static Weir.Builder onRedis(Weir.Builder weir, String address) {
    return weir.store("redis://" + address)
        .namespace("shop")
        .secret("a secret of the usual length")
        .set("store-timeout", "10s")
        .set("on-store-failure", "deny");
  }

  /** The rule {@code api}, under which only the plan {@code pro} has this quota. */
  public static Map<String, String> plans(Quota quota) {
    return Map.of(
        "rules.api.limit", Quota.SINGLE.window(),
        "rules.api.plan", "attribute:plan",
        "rules.api.plans.team", "100/min",
        "rules.api.plans.pro", quota.window(),
        "rules.api.plans.enterprise", "unlimited");
  }

  public static LoadingCache<String, Bucket> buckets(Quota quota, SynchronizationStrategy locking) {
    Bandwidth limit =
        Bandwidth.builder()
            .capacity(quota.permits())
            .refillGreedy(quota.permits(), quota.period())
            .build();
    return perClient(
        key -> Bucket.builder().addLimit(limit).withSynchronizationStrategy(locking).build());
  }

  static Predicate<String> bucket4j(Quota quota, SynchronizationStrategy locking) {
    var buckets = buckets(quota, locking);
    return key -> buckets.get(key).tryConsume(1);
  }

  static Predicate<String> resilience4j(Quota quota) {
    RateLimiterConfig config =
        RateLimiterConfig.custom()
            .limitForPeriod(quota.permits())
            .limitRefreshPeriod(quota.period())
            .timeoutDuration(Duration.ZERO)
            .build();
    var limiters = perClient(key -> RateLimiter.of(key, config));
    return key -> limiters.get(key).acquirePermission();
  }

  static Predicate<String> guava(Quota quota) {
    double perSecond = (double) quota.permits() / quota.period().toSeconds();
    var limiters =
        perClient(key -> com.google.common.util.concurrent.RateLimiter.create(perSecond));
    return key -> limiters.get(key).tryAcquire();
  }

  /** Sentinel's rules are global, so each call replaces the one before. */
  static Predicate<String> sentinel(Quota quota) {
    System.setProperty("csp.sentinel.log.dir", "target/sentinel");
    String resource = UUID.randomUUID().toString();
    ParamFlowRuleManager.loadRules(
        List.of(
            new ParamFlowRule(resource)
                .setParamIdx(0)
                .setCount(quota.permits())
                .setDurationInSec(quota.period().toSeconds())));
    return key -> {
      boolean allowed = SphO.entry(resource, EntryType.OUT, 1, key);
      if (allowed) {
        SphO.exit(1, key);
      }
      return allowed;
    };
  }

  private static <T> LoadingCache<String, T> perClient(CacheLoader<String, T> create) {
    return Caffeine.newBuilder()
        .maximumSize(MAX_CLIENTS)
        .expireAfterAccess(Duration.ofHours(1))
        .build(create);
  }
}
