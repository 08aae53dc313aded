package dev.weir.redis;

import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.UnifiedJedis;

/**
 * Serves {@code redis://}, {@code redis-sentinel://} and {@code redis-cluster://}, and the same
 * with {@code rediss} for TLS.
 */
public final class RedisStoreProvider implements StoreProvider {
  private final @Nullable UnifiedJedis client;

  /** Connects to what the {@code store} setting names. */
  public RedisStoreProvider() {
    this.client = null;
  }

  /**
   * Uses the application's own client, and does not close it. A key prefix that the client has is
   * not applied: the namespace keeps applications apart.
   *
   * <pre>{@code
   * Weir.builder().store(new RedisStoreProvider(jedis)).namespace("shop").secret(secret).build()
   * }</pre>
   */
  public RedisStoreProvider(UnifiedJedis client) {
    this.client = client;
  }

  @Override
  public boolean serves(String scheme) {
    return scheme.matches("rediss?(-sentinel|-cluster)?");
  }

  @Override
  public Store open(StoreSettings settings) {
    return client == null
        ? RedisStore.open(RedisUrl.parse(settings.url()), settings, PipelinedRunner::new)
        : RedisStore.on(client, settings);
  }
}
