package dev.weir.engine;

import dev.weir.cache.Cache;
import dev.weir.concurrency.BodyBudget;
import dev.weir.load.CpuUsage;
import dev.weir.load.LoadMonitor;
import dev.weir.observe.Event;
import dev.weir.observe.internal.Events;
import dev.weir.rate.Keys;
import dev.weir.shared.SharedStore;
import dev.weir.spi.ThrottledLog;
import dev.weir.spi.internal.Daemons;
import dev.weir.store.Store;
import dev.weir.store.Time;
import dev.weir.wait.Waiters;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What all of an application's rules share. No thread starts until a rule needs it. */
public final class Services {
  /** Each renews about 1,500 leases in time where a round trip takes a millisecond. */
  private static final int RENEWERS = 16;

  /** Fallbacks run on them, and a slow one must not hold up other calls' timeouts. */
  private static final int TIMERS = 16;

  final Store store;

  /** Turns a client's key into what the store may see. */
  final UnaryOperator<String> storeKey;

  final Time time;
  final Waiters waiters;
  final BodyBudget bodies;
  final Events events = new Events();
  final Cache cache;
  final ThrottledLog refusedSockets = new ThrottledLog();
  final ThrottledLog unwatchedSockets = new ThrottledLog();
  final @Nullable ScheduledThreadPoolExecutor renewer;

  /** Apart from the renewer, since the application's code runs on it. */
  private final ScheduledThreadPoolExecutor timeouts = Daemons.scheduler("timeouts", TIMERS);

  private final ScheduledThreadPoolExecutor sampler = Daemons.scheduler("load", 1);
  private final String salt = UUID.randomUUID().toString();
  private @Nullable LoadMonitor load;

  public Services(Store store, UnaryOperator<String> storeKey, Time time) {
    this.store = store;
    this.storeKey = storeKey;
    this.time = time;
    this.waiters = new Waiters(time);
    this.bodies = new BodyBudget(Runtime.getRuntime().maxMemory(), waiters);
    this.cache = new Cache(store, storeKey, time);
    if (store instanceof SharedStore shared) {
      shared.onOutage(
          isDown ->
              events.publish(isDown ? Event.Kind.STORE_DOWN : Event.Kind.STORE_UP, null, null, ""));
    }
    this.renewer = store instanceof SharedStore ? Daemons.scheduler("leases", RENEWERS) : null;
  }

  public Store store() {
    return store;
  }

  public Time time() {
    return time;
  }

  public Events events() {
    return events;
  }

  /** A name for a client whose key may be a secret. Salted, so that trying values finds nothing. */
  public String pseudonym(String client) {
    return "#" + Keys.hash(salt + client).substring(0, 10);
  }

  public ScheduledExecutorService timeouts() {
    return timeouts;
  }

  synchronized LoadMonitor load() {
    if (load == null) {
      load = new LoadMonitor(new CpuUsage(), time, this::keepSampling);
    }
    return load;
  }

  private void keepSampling(Runnable sample) {
    try {
      var unused =
          sampler.scheduleWithFixedDelay(
              sample, LoadMonitor.SAMPLE_MICROS, LoadMonitor.SAMPLE_MICROS, TimeUnit.MICROSECONDS);
    } catch (RejectedExecutionException e) {
      // Weir has been closed.
    }
  }

  void close() {
    waiters.close();
    // Calls that are still open would otherwise never end.
    List.copyOf(timeouts.getQueue()).forEach(Runnable::run);
    Daemons.stop(timeouts);
    Daemons.stop(sampler);
    if (renewer != null) {
      Daemons.stop(renewer);
    }
    cache.close();
    store.close();
  }
}
