package dev.weir.redis;

import dev.weir.store.Charge;
import dev.weir.store.RemoteStore;
import dev.weir.store.StoreSettings;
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

  private static final int MOST_DETOURS = 200;
  private static final long RETRY_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

  private final String prefix;
  private final Topology topology;
  private final boolean hasSlots;
  private final Function<HostAndPort, Link> links;
  private final Map<HostAndPort, Lane> lanes = new ConcurrentHashMap<>();
  private boolean isClosed;

  private RedisStore(
      String namespace, Topology topology, boolean hasSlots, Function<HostAndPort, Link> links) {
    this.prefix = "weir:" + namespace + ":" + FORMAT + ":";
    this.topology = topology;
    this.hasSlots = hasSlots;
    this.links = links;
  }

  /** {@code script} and {@code tap} let a test come between the store and Redis. */
  static RedisStore open(
      RedisUrl url, StoreSettings settings, Script script, UnaryOperator<Link> tap) {
    var dialer = new Dialer(url, settings.timeout());
    Topology topology = Topology.of(url, dialer);
    return new RedisStore(
        settings.namespace(),
        topology,
        topology.isCluster(),
        server -> tap.apply(new PipelineLink(dialer.server(server), script)));
  }

  @SuppressWarnings("deprecation") // Applications still have JedisCluster.
  static RedisStore on(UnifiedJedis client, StoreSettings settings) {
    boolean hasSlots =
        client instanceof RedisClusterClient || client instanceof redis.clients.jedis.JedisCluster;
    Topology anywhere = Topology.of(new HostAndPort("", 0));
    return new RedisStore(
        settings.namespace(), anywhere, hasSlots, server -> new ClientLink(client, Script.CHARGE));
  }

  /** A key's hash tag is its client, so all of one client's keys share a slot. */
  @Override
  public int slot(String client) {
    return hasSlots ? JedisClusterCRC16.getSlot(client) : 0;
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
      boolean mayDetour = topology.isCluster() && call.detours++ < MOST_DETOURS;
      if (mayDetour && failure instanceof JedisRedirectionException redirect) {
        HostAndPort told = redirect.getTargetNode();
        HostAndPort target =
            told.getHost().isEmpty() ? new HostAndPort(address.getHost(), told.getPort()) : told;
        call.isAsking = redirect instanceof JedisAskDataException;
        if (!call.isAsking) {
          topology.moved(call.slot, target);
        }
        route(call, target);
      } else if (mayDetour && Faults.asksToTryAgain(failure)) {
        LockSupport.parkNanos(RETRY_NANOS);
        call.isAsking = false;
        route(call, topology.owner(call.slot));
      } else {
        topology.doubt();
        call.answer.completeExceptionally(Faults.explain(failure, "Redis"));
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
