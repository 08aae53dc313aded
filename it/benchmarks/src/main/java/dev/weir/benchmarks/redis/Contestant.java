package dev.weir.benchmarks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.limiter.Peers;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.proxy.optimization.Optimization;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.jedis.Bucket4jJedis;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.redisson.Redisson;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClient;

/** Everything that can ask Redis whether a client may pass. */
enum Contestant {
  WEIR_WINDOW,
  WEIR_BUCKET,
  BUCKET4J,
  BUCKET4J_BATCHING,
  REDISSON,
  /** A floor: the least that a limiter could send for each request. */
  INCR;

  Predicate<String> limiter(String address, Quota quota, int threads) {
    return switch (this) {
      case WEIR_WINDOW -> weir(address, quota.window());
      case WEIR_BUCKET -> weir(address, quota.bucket());
      case BUCKET4J -> bucket4j(pool(address, threads), quota, Optimization.NONE_OPTIMIZED);
      case BUCKET4J_BATCHING -> bucket4j(pool(address, threads), quota, Optimizations.batching());
      case REDISSON -> redisson(address, quota);
      case INCR -> incr(pool(address, threads), quota);
    };
  }

  private static Predicate<String> weir(String address, String limit) {
    Limiter limiter =
        Peers.onRedis(Weir.builder(), address).set("rules.api.limit", limit).build().rule("api");
    return key -> limiter.tryAcquire(key).allowed();
  }

  /** A connection for each thread, so that none waits for the pool. */
  private static RedisClient pool(String address, int threads) {
    var config = new ConnectionPoolConfig();
    config.setMaxTotal(threads);
    config.setMaxIdle(threads);
    return RedisClient.builder().hostAndPort(HostAndPort.from(address)).poolConfig(config).build();
  }

  private static Predicate<String> bucket4j(
      RedisClient jedis, Quota quota, Optimization optimization) {
    ProxyManager<byte[]> buckets =
        Bucket4jJedis.casBasedBuilder(jedis)
            .expirationAfterWrite(
                ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(quota.period()))
            .build();
    BucketConfiguration configuration =
        BucketConfiguration.builder()
            .addLimit(
                limit ->
                    limit.capacity(quota.permits()).refillGreedy(quota.permits(), quota.period()))
            .build();
    Function<String, Bucket> bucket =
        once(
            key ->
                buckets
                    .builder()
                    .withOptimization(optimization)
                    .build(key.getBytes(UTF_8), () -> configuration));
    return key -> bucket.apply(key).tryConsume(1);
  }

  private static Predicate<String> redisson(String address, Quota quota) {
    var config = new Config();
    config.useSingleServer().setAddress("redis://" + address).setTimeout(30_000);
    RedissonClient redisson = Redisson.create(config);
    Function<String, RRateLimiter> limiter =
        once(
            key -> {
              RRateLimiter made = redisson.getRateLimiter(key);
              made.trySetRate(RateType.OVERALL, quota.permits(), quota.period());
              return made;
            });
    return key -> limiter.apply(key).tryAcquire();
  }

  private static Predicate<String> incr(RedisClient jedis, Quota quota) {
    String sha =
        jedis.scriptLoad(
            "local n = redis.call('INCR', KEYS[1]) if n == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end return n");
    List<String> period = List.of(Long.toString(quota.period().toMillis()));
    return key -> (Long) jedis.evalsha(sha, List.of(key), period) <= quota.permits();
  }

  private static <T> Function<String, T> once(Function<String, T> make) {
    var made = new ConcurrentHashMap<String, T>();
    return key -> {
      T known = made.get(key);
      return known != null ? known : made.computeIfAbsent(key, make);
    };
  }
}
