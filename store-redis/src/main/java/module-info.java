/** The store that nodes share. Weir finds it as a service. */
module dev.weir.redis {
  requires org.slf4j; // for Jedis, which as an automatic module cannot say so
  requires redis.clients.jedis;
  requires transitive dev.weir;
  requires static org.jspecify;

  exports dev.weir.redis;

  provides dev.weir.store.StoreProvider with
      dev.weir.redis.RedisStoreProvider;
}
