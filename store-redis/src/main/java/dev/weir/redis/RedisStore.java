package dev.weir.redis;

import dev.weir.store.Charge;
import dev.weir.store.RemoteStore;
import dev.weir.store.RemoteStore.AsyncShelves;
import dev.weir.store.StoreSettings;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.UnifiedJedis;

/** Counters and shelves in Redis. They share what is known of the servers, and no connection. */
final class RedisStore implements RemoteStore {
  /** Part of every key. A change of the values' layout needs a new one, and a migration. */
  private static final String FORMAT = "v1";

  /**
   * An application's Cluster client runs one slot's script at a time, so it gets several queues.
   */
  private static final int CLUSTER_CLIENT_QUEUES = 8;

  private final Topology topology;
  private final Router<ChargeCall> counters;
  private final RedisShelves shelves;
  private final RoomPoller room;

  private RedisStore(
      StoreSettings settings,
      Topology topology,
      BiFunction<HostAndPort, Script, ScriptRunner> runners) {
    String prefix = "weir:" + settings.namespace() + ":" + FORMAT + ":";
    this.topology = topology;
    this.counters =
        new Router<>(
            topology,
            settings.timeout(),
            server -> runners.apply(server, Script.CHARGE),
            () -> new ChargeBatch(prefix));
    this.shelves =
        new RedisShelves(
            prefix, topology, settings.timeout(), server -> runners.apply(server, Script.SHELF));
    this.room = new RoomPoller(prefix, topology, server -> runners.apply(server, Script.ROOM));
  }

  /** {@code runners} lets a test come between the store and Redis. */
  static RedisStore open(
      RedisUrl url,
      StoreSettings settings,
      BiFunction<ServerConnection, Script, ScriptRunner> runners) {
    var connector = new ServerConnector(url, settings.timeout());
    return new RedisStore(
        settings,
        Topology.of(url, connector),
        (server, script) -> runners.apply(connector.server(server), script));
  }

  @SuppressWarnings("deprecation") // Applications still have JedisCluster.
  static RedisStore on(UnifiedJedis client, StoreSettings settings) {
    boolean hasSlots =
        client instanceof RedisClusterClient || client instanceof redis.clients.jedis.JedisCluster;
    HostAndPort[] placeholders = new HostAndPort[hasSlots ? CLUSTER_CLIENT_QUEUES : 1];
    Arrays.setAll(placeholders, index -> new HostAndPort("", index));
    return new RedisStore(
        settings,
        Topology.of(placeholders),
        (server, script) -> new SuppliedClientRunner(client, script));
  }

  @Override
  public int mostCharges() {
    return ChargeBatch.MOST_CHARGES;
  }

  /** A key's hash tag is its client, so all of one client's keys share a slot. */
  @Override
  public int slot(String client) {
    return topology.slot(client);
  }

  @Override
  public Object server(String client) {
    return Objects.requireNonNullElse(topology.owner(slot(client)), this);
  }

  @Override
  public CompletableFuture<Boolean> send(Action action, Charge... charges) {
    var call = new ChargeCall(action, charges, slot(charges[0].client()));
    counters.send(call);
    return call.answer;
  }

  @Override
  public AsyncShelves asyncShelves() {
    return shelves;
  }

  @Override
  public @Nullable Room room() {
    return room.room();
  }

  @Override
  public boolean isUnlimited() {
    return room.isUnlimited();
  }

  @Override
  public void awaitRoom() {
    room.awaitAnswer();
  }

  @Override
  public void close() {
    topology.close();
    counters.close();
    shelves.close();
    room.close();
  }
}
