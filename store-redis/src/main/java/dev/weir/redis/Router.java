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
 * Puts each call in the queue of the server that has its slot, and follows the Cluster's redirects.
 */
final class Router<C extends ScriptCall<?>> {
  private static final long RETRY_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

  private final Topology topology;
  private final long timeoutNanos;
  private final Function<HostAndPort, ScriptRunner> runners;
  private final Supplier<Batch<C>> batches;
  private final Map<HostAndPort, BatchQueue<C>> queues = new ConcurrentHashMap<>();
  private boolean isClosed;

  Router(
      Topology topology,
      Duration timeout,
      Function<HostAndPort, ScriptRunner> runners,
      Supplier<Batch<C>> batches) {
    this.topology = topology;
    this.timeoutNanos = timeout.toNanos();
    this.runners = runners;
    this.batches = batches;
  }

  void send(C call) {
    route(call, topology.owner(call.slot));
  }

  private void route(C call, @Nullable HostAndPort server) {
    if (server == null) {
      topology.refreshSoon();
      call.answer.completeExceptionally(topology.failure());
      return;
    }
    BatchQueue<C> queue = queues.get(server);
    while (queue == null || !queue.submit(call)) {
      queue = replace(server, queue);
      if (queue == null) {
        call.answer.completeExceptionally(RedisErrors.closed());
        return;
      }
    }
  }

  /** The server's queue, new unless another thread has already replaced the one that ended. */
  private synchronized @Nullable BatchQueue<C> replace(
      HostAndPort server, @Nullable BatchQueue<C> ended) {
    if (isClosed) {
      return null;
    }
    queues.remove(server, ended);
    return queues.computeIfAbsent(
        server, s -> new BatchQueue<>(runners.apply(server), batches, new Server(server)).start());
  }

  private final class Server implements BatchQueue.Owner<C> {
    private final HostAndPort address;
    private long pausedAt = System.nanoTime();

    Server(HostAndPort address) {
      this.address = address;
    }

    @Override
    public boolean isNeeded() {
      return topology.servers().contains(address);
    }

    @Override
    public void ended(BatchQueue<C> queue) {
      queues.remove(address, queue);
    }

    /** Sends a call again only where Redis has said that it did not run it. */
    @Override
    public void failed(C call, RuntimeException failure) {
      boolean isRetryable =
          failure instanceof JedisRedirectionException || RedisErrors.asksToTryAgain(failure);
      if (!isRetryable || !topology.isCluster()) {
        if (isNeeded()) {
          topology.refreshSoon();
        }
        call.answer.completeExceptionally(RedisErrors.explain(failure, "Redis"));
      } else if (!call.countRetry(timeoutNanos)) {
        call.answer.completeExceptionally(
            new StoreException("a slot's move outlasts store-timeout"));
      } else if (failure instanceof JedisRedirectionException redirect) {
        follow(call, redirect);
      } else {
        pause();
        call.isAsking = false;
        call.hasMetMissingKeys = true;
        route(call, topology.owner(call.slot));
      }
    }

    private void follow(C call, JedisRedirectionException redirect) {
      HostAndPort named = redirect.getTargetNode();
      HostAndPort target =
          named.getHost().isEmpty() ? new HostAndPort(address.getHost(), named.getPort()) : named;
      call.isAsking = redirect instanceof JedisAskDataException;
      if (!call.isAsking) {
        topology.moved(call.slot, target);
      }
      route(call, target);
    }

    /** Pauses before a retry, but not for each call: one slot's calls would hold up the queue. */
    private void pause() {
      if (System.nanoTime() - pausedAt > RETRY_NANOS) {
        LockSupport.parkNanos(RETRY_NANOS);
        pausedAt = System.nanoTime();
      }
    }
  }

  void close() {
    synchronized (this) {
      isClosed = true;
    }
    List.copyOf(queues.values()).forEach(BatchQueue::close);
  }
}
