package dev.weir.redis;

import dev.weir.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/**
 * Sends each call down the lane of the server that has its slot, and follows the Cluster's
 * redirects.
 */
final class Router<C extends ScriptCall<?>> {
  private static final long RETRY_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

  private final Topology topology;
  private final long timeoutNanos;
  private final Function<HostAndPort, ScriptRunner> links;
  private final Supplier<Batch<C>> batches;
  private final Map<HostAndPort, BatchQueue<C>> lanes = new ConcurrentHashMap<>();
  private boolean isClosed;

  Router(
      Topology topology,
      Duration timeout,
      Function<HostAndPort, ScriptRunner> links,
      Supplier<Batch<C>> batches) {
    this.topology = topology;
    this.timeoutNanos = timeout.toNanos();
    this.links = links;
    this.batches = batches;
  }

  void send(C call) {
    route(call, topology.owner(call.slot));
  }

  private void route(C call, @Nullable HostAndPort server) {
    if (server == null) {
      topology.doubt();
      call.answer.completeExceptionally(topology.failure());
      return;
    }
    BatchQueue<C> lane = lanes.get(server);
    while (lane == null || !lane.submit(call)) {
      lane = replace(server, lane);
      if (lane == null) {
        call.answer.completeExceptionally(RedisErrors.closed());
        return;
      }
    }
  }

  /** The server's lane, new unless another thread has already replaced the one that ended. */
  private synchronized @Nullable BatchQueue<C> replace(
      HostAndPort server, @Nullable BatchQueue<C> ended) {
    if (isClosed) {
      return null;
    }
    lanes.remove(server, ended);
    return lanes.computeIfAbsent(
        server, s -> new BatchQueue<>(links.apply(server), batches, new Server(server)).start());
  }

  private final class Server implements BatchQueue.Owner<C> {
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
    public void ended(BatchQueue<C> lane) {
      lanes.remove(address, lane);
    }

    /** Sends a call again only where Redis has said that it did not run it. */
    @Override
    public void failed(C call, RuntimeException failure) {
      boolean isDetour =
          failure instanceof JedisRedirectionException || RedisErrors.asksToTryAgain(failure);
      if (!isDetour || !topology.isCluster()) {
        if (isNeeded()) {
          topology.doubt();
        }
        call.answer.completeExceptionally(RedisErrors.explain(failure, "Redis"));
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

    private void follow(C call, JedisRedirectionException redirect) {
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

  void close() {
    synchronized (this) {
      isClosed = true;
    }
    List.copyOf(lanes.values()).forEach(BatchQueue::close);
  }
}
