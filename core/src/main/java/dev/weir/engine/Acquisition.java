package dev.weir.engine;

import dev.weir.http.Refusal.Cause;
import dev.weir.rule.Limit;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import dev.weir.wait.Places.Place;
import dev.weir.wait.Waiting;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One {@code tryAcquire}. Under a bucket it waits for a turn, as a request does. Under a window it
 * sleeps in its client's {@linkplain WaitLines line}, and then asks the rule as that is by now.
 */
public final class Acquisition implements LiveRule.Follower {
  private static final long SHORTEST_MONTH_MICROS = TimeUnit.DAYS.toMicros(28);

  private final Thread thread = Thread.currentThread();
  private final LiveRule live;
  private final String key;
  private final @Nullable String plan;
  private final long cost;
  private final Waiting waiting;
  private final Deadline deadline;

  /** The client in whose line this stands, once it does. */
  private @Nullable String line;

  public Acquisition(LiveRule live, String key, @Nullable String plan, long cost) {
    this.live = live;
    this.key = key;
    this.plan = plan;
    this.cost = cost;
    this.waiting = live.compiled().services().waiting;
    this.deadline = new Deadline(waiting);
  }

  /** Returns the demand, which {@linkplain AppliedRule#isRefused() says} whether to go on. */
  public AppliedRule run(Duration wait) {
    try {
      while (true) {
        AppliedRule demand = live.compiled().demand(key, plan, cost, wait);
        if (demand.mode() == Mode.OFF) {
          return demand;
        }
        Store store = demand.compiled.services().store().forOneRequest();
        AppliedRules one = AppliedRules.NONE.plus(demand);
        long askedAt = demand.longestWait > 0 ? waiting.now() : 0;
        boolean isBehind = isBehindOthers(demand, store);
        AppliedRule unmet =
            isBehind ? demand : new Admission(waiting, store, one, one, deadline).permit();
        if (unmet == null || !sleep(unmet, isBehind, askedAt, store)) {
          demand.isRefused = !demand.compiled.letsBy(demand, one.punish(unmet, store));
          return demand;
        }
      }
    } finally {
      if (line != null) {
        live.remove(this);
        live.lines.leave(line, this);
      }
    }
  }

  /** As {@link #run}, but an interrupt from before refuses it, as one during the wait does. */
  public AppliedRule runUnlessInterrupted(Duration wait) {
    CompiledRule compiled = live.compiled();
    if (!thread.isInterrupted() || compiled.rule().mode() != Mode.ENFORCE) {
      return run(wait);
    }
    AppliedRule demand =
        compiled.demand(key, plan, cost, wait).refuse(Cause.BUSY, Admission.GUESS_MICROS);
    demand.isRefused = !compiled.letsBy(demand, demand);
    return demand;
  }

  /** Whether earlier waiters want all that a window has room for. If so, refuses the demand. */
  private boolean isBehindOthers(AppliedRule demand, Store store) {
    long ahead = cost == 0 ? 0 : live.lines.permitsAhead(demand.client, this);
    if (ahead == 0 || demand.mode() != Mode.ENFORCE || demand.compiled.isDegraded()) {
      return false;
    }
    Charge[] usage = demand.rate.charges(demand.client, 0);
    long soonest = 0;
    if (usage.length > 0) {
      store.charge(usage);
    }
    for (Charge each : usage) {
      if (cost > each.capacity()) {
        return false; // It can never pass, and is told so.
      }
      soonest = Math.max(soonest, soonestRoom(each, ahead + cost));
    }
    if (soonest > 0) {
      demand.charges = usage;
      demand.refuse(Cause.LIMIT, soonest);
    }
    return soonest > 0;
  }

  /** The least time in which a window can have given out so many more permits. */
  private static long soonestRoom(Charge usage, long permits) {
    Limit limit = usage.counter().limit();
    long lacking = usage.used() + permits - usage.capacity();
    if (limit.isBucket() || !usage.isReported() || lacking <= 0) {
      return 0;
    }
    long period =
        limit.months() > 0 ? limit.months() * SHORTEST_MONTH_MICROS : limit.periodMicros();
    return Math.max(1, usage.moreIn()) + (lacking - 1) / usage.capacity() * period;
  }

  /** Sleeps until there may be room, or the rule has changed. Returns whether to ask again. */
  private boolean sleep(AppliedRule unmet, boolean isBehind, long askedAt, Store store) {
    long left = deadline.left(unmet);
    if (unmet.cause() != Cause.LIMIT || unmet.retryIn() > left || unmet.isBanned(store)) {
      return false;
    }
    try (Place place = unmet.compiled.enterQueue(unmet.client)) {
      if (place == null) {
        return false;
      }
      String client = join(unmet.client);
      BooleanSupplier isDue =
          () ->
              live.compiled() != unmet.compiled
                  || (isBehind && live.lines.permitsAhead(client, this) == 0);
      long until = isBehind ? deadline.end(unmet) : askedAt + unmet.retryIn();
      waiting.await(() -> place.isLost() || isDue.getAsBoolean(), until);
      boolean hasSlept = waiting.now() >= until;
      return (hasSlept || isDue.getAsBoolean())
          && !place.isLost()
          && !thread.isInterrupted()
          && !waiting.isClosed();
    }
  }

  private String join(String client) {
    if (line == null) {
      line = client;
      live.lines.join(client, this);
      live.add(this);
    }
    return line;
  }

  long cost() {
    return cost;
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  @Override
  public void follow(CompiledRule next) {
    wake();
  }
}
