package dev.weir.redis;

import dev.weir.store.Charge;
import dev.weir.store.RemoteStore;
import dev.weir.store.StoreException;
import dev.weir.store.StoreSettings;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisRedirectionException;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Sends each call down the lane of the server that has its slot, and follows the Cluster's
 * redirects.
 */
final class RedisStore implements RemoteStore {
  /** Part of every key. A change of the values' layout needs a new one, and a migration. */
  private static final String FORMAT = "v1";

  /** An application's Cluster client runs one slot's script at a time, so it gets several lanes. */
  private static final int CLIENT_LANES = 8;

  private static final long RETRY_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

  private final String prefix;
  private final long timeoutNanos;
  private final Topology topology;

  private final Function<HostAndPort, Link> links;
  private final Map<HostAndPort, Lane> lanes = new ConcurrentHashMap<>();
  private boolean isClosed;

  private RedisStore(StoreSettings settings, Topology topology, Function<HostAndPort, Link> links) {
    this.prefix = "weir:" + settings.namespace() + ":" + FORMAT + ":";
    this.topology = topology;
    this.timeoutNanos = settings.timeout().toNanos();
    this.links = links;
  }

  /** {@code script} and {@code tap} let a test come between the store and Redis. */
  static RedisStore open(
      RedisUrl url, StoreSettings settings, Script script, UnaryOperator<Link> tap) {
    var dialer = new Dialer(url, settings.timeout());
    return new RedisStore(
        settings,
        Topology.of(url, dialer),
        server -> tap.apply(new PipelineLink(dialer.server(server), script)));
  }

  @SuppressWarnings("deprecation") // Applications still have JedisCluster.
  static RedisStore on(UnifiedJedis client, StoreSettings settings) {
    boolean hasSlots =
        client instanceof RedisClusterClient || client instanceof redis.clients.jedis.JedisCluster;
    HostAndPort[] anywhere = new HostAndPort[hasSlots ? CLIENT_LANES : 1];
    Arrays.setAll(anywhere, lane -> new HostAndPort("", lane));
    return new RedisStore(
        settings, Topology.of(anywhere), server -> new ClientLink(client, Script.CHARGE));
  }

  /** A key's hash tag is its client, so all of one client's keys share a slot. */
  @Override
  public int slot(String client) {
    return topology.isCluster() ? JedisClusterCRC16.getSlot(client) : 0;
  }

  @Override
  public Object server(String client) {
    return Objects.requireNonNullElse(topology.owner(slot(client)), this);
  }

  @Override
  public CompletableFuture<Boolean> send(Action action, Charge... charges) {
    var call = new Call(action, charges, slot(charges[0].client()));
    route(call, topology.owner(call.slot));
    return call.answer;
  }

  private void route(Call call, @Nullable HostAndPort server) {
    if (server == null) {
      topology.doubt();
      call.answer.completeExceptionally(topology.failure());
      return;
    }
    Lane lane = lanes.get(server);
    while (lane == null || !lane.submit(call)) {
      lane = replace(server, lane);
      if (lane == null) {
        call.answer.completeExceptionally(Faults.closed());
        return;
      }
    }
  }

  /** The server's lane, new unless another thread has already replaced the one that ended. */
  private synchronized @Nullable Lane replace(HostAndPort server, @Nullable Lane ended) {
    if (isClosed) {
      return null;
    }
    lanes.remove(server, ended);
    return lanes.computeIfAbsent(
        server, s -> new Lane(links.apply(server), prefix, new Server(server)).start());
  }

  private final class Server implements Lane.Owner {
    private final HostAndPort address;
    private long restedAt = System.nanoTime();

    Server(HostAndPort address) {
      this.address = address;
    }

    @Override
    public boolean isNeeded() {
      return topology.has(address);
    }

    @Override
    public void ended(Lane lane) {
      lanes.remove(address, lane);
    }

    /** Sends a call again only where Redis has said that it did not run it. */
    @Override
    public void failed(Call call, RuntimeException failure) {
      boolean isDetour =
          failure instanceof JedisRedirectionException || Faults.asksToTryAgain(failure);
      if (!isDetour || !topology.isCluster()) {
        if (isNeeded()) {
          topology.doubt();
        }
        call.answer.completeExceptionally(Faults.explain(failure, "Redis"));
      } else if (!call.detour(timeoutNanos)) {
        call.answer.completeExceptionally(
            new StoreException("a slot's move outlasts store-timeout"));
      } else if (failure instanceof JedisRedirectionException redirect) {
        follow(call, redirect);
      } else {
        rest();
        call.isAsking = false;
        route(call, topology.owner(call.slot));
      }
    }

    private void follow(Call call, JedisRedirectionException redirect) {
      HostAndPort told = redirect.getTargetNode();
      HostAndPort target =
          told.getHost().isEmpty() ? new HostAndPort(address.getHost(), told.getPort()) : told;
      call.isAsking = redirect instanceof JedisAskDataException;
      if (!call.isAsking) {
        topology.moved(call.slot, target);
      }
      route(call, target);
    }

    /** Not for each call, or one slot's many calls would hold up the whole lane. */
    private void rest() {
      if (System.nanoTime() - restedAt > RETRY_NANOS) {
        LockSupport.parkNanos(RETRY_NANOS);
        restedAt = System.nanoTime();
      }
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      isClosed = true;
    }
    topology.close();
    List.copyOf(lanes.values()).forEach(Lane::close);
  }
}
