package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.store.RemoteStore.AsyncShelves;
import dev.weir.store.Shelves.Shelf;
import dev.weir.store.StoreException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * The caller of {@code shelf.lua}. Each shelf has a connection of its own from its first use, so
 * that large values hold up neither the counters nor another shelf.
 */
final class RedisShelves implements AsyncShelves {
  /** What Redis spends on an entry beside its key and value, in a hash and two sorted sets. */
  private static final int ENTRY_BYTES = 512;

  private static final int KEY_COPIES = 4;

  private final String prefix;
  private final Topology topology;
  private final Duration timeout;
  private final Function<HostAndPort, ScriptRunner> runners;
  private final Map<String, Router<ShelfCall<?>>> routers = new HashMap<>();
  private boolean isClosed;

  RedisShelves(
      String prefix,
      Topology topology,
      Duration timeout,
      Function<HostAndPort, ScriptRunner> runners) {
    this.prefix = prefix;
    this.topology = topology;
    this.timeout = timeout;
    this.runners = runners;
  }

  /** The hash tag of the shelf's keys. No client's has a colon. */
  @Override
  public String routingKey(Shelf shelf) {
    return "shelf:" + shelf.name();
  }

  @Override
  public Future<byte @Nullable []> get(Shelf shelf, String key) {
    // A copy, since several callers may share the reply.
    return this.<byte @Nullable []>send(
        shelf,
        bytes("get", key),
        key,
        reply -> reply.isEmpty() ? null : ((byte[]) reply.get(0)).clone());
  }

  @Override
  public Future<Map<String, byte[]>> all(Shelf shelf) {
    return send(shelf, bytes("all"), null, RedisShelves::pairs);
  }

  private static Map<String, byte[]> pairs(List<?> reply) {
    Map<String, byte[]> values = new HashMap<>();
    for (int i = 0; i < reply.size(); i += 2) {
      values.put(new String((byte[]) reply.get(i), UTF_8), (byte[]) reply.get(i + 1));
    }
    return values;
  }

  @Override
  public Future<?> put(Shelf shelf, String key, byte[] value, @Nullable Duration life) {
    // Redis's allocator rounds a size up by as much as a quarter.
    long weight =
        (value.length + (long) KEY_COPIES * key.getBytes(UTF_8).length) * 5 / 4 + ENTRY_BYTES;
    if (weight > shelf.mostBytes() || shelf.mostEntries() < 1) {
      return CompletableFuture.failedFuture(
          new StoreException("a value is larger than the room for all of them"));
    }
    long millis = life == null ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.convert(life);
    if (millis <= 0) {
      return remove(shelf, key);
    }
    return send(
        shelf,
        bytes("put", key, shelf.mostEntries(), shelf.mostBytes(), value, millis, weight),
        null,
        reply -> reply);
  }

  @Override
  public Future<?> remove(Shelf shelf, String key) {
    List<byte[]> arguments = bytes("remove", key, shelf.mostEntries(), shelf.mostBytes());
    return send(shelf, arguments, null, reply -> reply);
  }

  /** The script takes each client as eight hex digits. Two that collide merely have one share. */
  @Override
  public Future<?> addUsers(Shelf shelf, String key, List<String> clients) {
    String users =
        clients.stream()
            .map(client -> HexFormat.of().toHexDigits(client.hashCode()))
            .collect(Collectors.joining());
    List<byte[]> arguments = bytes("use", key, shelf.mostEntries(), shelf.mostBytes(), users);
    return send(shelf, arguments, null, reply -> reply);
  }

  private <T extends @Nullable Object> Future<T> send(
      Shelf shelf, List<byte[]> arguments, @Nullable String keyToGet, Function<List<?>, T> reader) {
    String tag = routingKey(shelf);
    var call = new ShelfCall<T>(topology.slot(tag), arguments, keyToGet, reader);
    router(tag).send(call);
    return call.answer;
  }

  private synchronized Router<ShelfCall<?>> router(String tag) {
    if (isClosed) {
      throw RedisErrors.closed();
    }
    return routers.computeIfAbsent(tag, this::newRouter);
  }

  private Router<ShelfCall<?>> newRouter(String tag) {
    String stem = prefix + "{" + tag + "}:";
    List<byte[]> keys =
        bytes(
            stem + "values",
            stem + "order",
            stem + "ends",
            stem + "users",
            stem + "held",
            stem + "holders");
    return new Router<>(topology, timeout, runners, () -> new ShelfBatch(keys));
  }

  private static List<byte[]> bytes(Object... parts) {
    return Stream.of(parts)
        .map(part -> part instanceof byte[] raw ? raw : part.toString().getBytes(UTF_8))
        .toList();
  }

  void close() {
    synchronized (this) {
      isClosed = true;
    }
    routers.values().forEach(Router::close);
  }
}
