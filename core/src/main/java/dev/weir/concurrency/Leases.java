package dev.weir.concurrency;

import dev.weir.rule.Limit;
import dev.weir.rule.OnStoreFailure;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Limits each client's requests in flight. A lease is a permit of a sliding window, which a request
 * takes at its start and refunds at its end, so any store can hold leases. In a shared store the
 * window is short and a live request keeps renewing its permit, so that those of a dead node
 * expire.
 */
public final class Leases {
  private static final Duration SHARED_DURATION = Duration.ofSeconds(10);
  private static final Duration LOCAL_DURATION = Duration.ofDays(3650);
  private static final long RENEW_SECONDS = 3;

  private final Counter counter;

  /** The same usage with no limit, since a renewal takes its new permit before it frees the old. */
  private final Counter renewal;

  private final Store store;
  private final @Nullable ScheduledExecutorService renewer;

  /** {@code renewer} is null where the store lives and dies with this node. */
  public Leases(
      String rule,
      int max,
      OnStoreFailure onFailure,
      Store store,
      @Nullable ScheduledExecutorService renewer) {
    Duration duration = renewer == null ? LOCAL_DURATION : SHARED_DURATION;
    this.counter = Counter.ofLeases(rule, Limit.of(max, duration), onFailure);
    this.renewal = Counter.ofLeases(rule, Limit.of(Limit.MAX_COUNT, duration), onFailure);
    this.store = store;
    this.renewer = renewer;
  }

  public Counter counter() {
    return counter;
  }

  /** Keeps renewing a lease that the store has granted. Running the result ends the lease. */
  public Runnable keep(Charge receipt) {
    var held = new AtomicReference<@Nullable Charge>(receipt);
    Future<?> renewing = schedule(() -> renew(held, receipt.client()));
    return () -> {
      if (renewing != null) {
        renewing.cancel(false);
      }
      refund(held.getAndSet(null));
    };
  }

  private @Nullable Future<?> schedule(Runnable renew) {
    try {
      return renewer == null
          ? null
          : renewer.scheduleWithFixedDelay(renew, RENEW_SECONDS, RENEW_SECONDS, TimeUnit.SECONDS);
    } catch (RejectedExecutionException e) {
      return null; // Weir has been closed.
    }
  }

  private void renew(AtomicReference<@Nullable Charge> held, String client) {
    var fresh = new Charge(renewal, client, 1);
    store.charge(fresh);
    if (fresh.isTaken()) {
      Charge old = held.getAndUpdate(current -> current == null ? null : fresh);
      refund(old == null ? fresh : old);
    }
  }

  private void refund(@Nullable Charge receipt) {
    if (receipt != null) {
      store.refund(receipt);
    }
  }
}
