/** The store that counts in Redis. Only {@link dev.weir.redis.RedisStoreProvider} is public. */
@NullMarked
package dev.weir.redis;

import org.jspecify.annotations.NullMarked;
