package dev.weir.engine;

import dev.weir.http.Refusal.Cause;
import dev.weir.rule.Limit;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import dev.weir.wait.Place;
import dev.weir.wait.Waiters;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One {@code tryAcquire}. Under a bucket it waits for a turn, as a request does. A window has no
 * turns, so there it sleeps in its client's {@linkplain WaitLines line} until permits come back,
 * and then tries again under the rule as that is by then.
 */
public final class Acquisition extends Admission implements LiveRule.ChangeListener {
  private static final long SHORTEST_MONTH_MICROS = TimeUnit.DAYS.toMicros(28);

  private final Thread thread = Thread.currentThread();
  private final LiveRule live;
  private final String key;
  private final @Nullable String plan;
  private final long cost;
  private final @Nullable Duration timeout;
  private long askedAt;
  private boolean isBehindOthers;

  /** The client in whose line this stands, once it does. */
  private @Nullable String line;

  /** Without a timeout, it neither waits nor heeds an interrupt. */
  public Acquisition(
      LiveRule live, String key, @Nullable String plan, long cost, @Nullable Duration timeout) {
    super(live.compiled().services(), Stage.HOLDING_NOTHING);
    this.live = live;
    this.key = key;
    this.plan = plan;
    this.cost = cost;
    this.timeout = timeout;
  }

  /** Returns whether the caller may go on. */
  public boolean run() {
    applyCurrentRule();
    if (Pipeline.run(this) != null) {
      return false;
    }
    countAllowed();
    return true;
  }

  /** What the last try has found. */
  public AppliedRule applied() {
    return rules().get(0);
  }

  private void applyCurrentRule() {
    replaceWith(live.compiled().apply(key, plan, cost, timeout == null ? Duration.ZERO : timeout));
    if (cost == 0) {
      applied().countNever(); // It only reads.
    }
  }

  @Override
  boolean answerRefusal(AppliedRule refused) {
    return cost > 0 && super.answerRefusal(refused);
  }

  @Override
  boolean refusesBeforeCharge(AppliedRule rule) {
    if (rule.mode() != Mode.ENFORCE) {
      return false;
    }
    if (timeout != null && thread.isInterrupted()) {
      rule.refuseForNow(Cause.BUSY);
      return true;
    }
    askedAt = rule.longestWait > 0 ? services.waiters.now() : 0;
    isBehindOthers = refuseIfBehindOthers(rule);
    return isBehindOthers;
  }

  /** Refuses if earlier waiters want all that a window has room for. */
  private boolean refuseIfBehindOthers(AppliedRule rule) {
    long ahead = cost == 0 ? 0 : live.lines.permitsAhead(rule.client, this);
    if (ahead == 0) {
      return false;
    }
    Charge[] usage = rule.limits.charges(rule.client, 0);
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
      rule.charges = usage;
      rule.refuse(Cause.LIMIT, soonest);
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

  @Override
  boolean awaitRetry(AppliedRule refused) {
    boolean canWait =
        refused.cause() == Cause.LIMIT
            && refused.retryIn() <= waitLeft(refused)
            && !refused.isBanned(store);
    if (!canWait || !sleep(refused)) {
      return false;
    }
    store = services.store.forOneRequest();
    applyCurrentRule();
    return true;
  }

  /** Sleeps until there may be room, or the rule has changed. Returns whether to try again. */
  private boolean sleep(AppliedRule refused) {
    Waiters waiters = services.waiters;
    try (Place place = refused.compiled.enterQueue(refused.sender(), refused.client)) {
      if (place == null) {
        return false;
      }
      String client = joinLine(refused.client);
      BooleanSupplier isDue =
          () ->
              live.compiled() != refused.compiled
                  || (isBehindOthers && live.lines.permitsAhead(client, this) == 0);
      long until = isBehindOthers ? waitEnd(refused) : askedAt + refused.retryIn();
      waiters.await(() -> place.isLost() || isDue.getAsBoolean(), until);
      boolean hasSlept = waiters.now() >= until;
      return (hasSlept || isDue.getAsBoolean())
          && !place.isLost()
          && !thread.isInterrupted()
          && !waiters.isClosed();
    }
  }

  private String joinLine(String client) {
    if (line == null) {
      line = client;
      live.lines.join(client, this);
      live.add(this);
    }
    return line;
  }

  @Override
  void endRun(boolean isAdmitted) {
    if (line != null) {
      live.remove(this);
      live.lines.leave(line, this);
    }
    super.endRun(isAdmitted);
  }

  long cost() {
    return cost;
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  @Override
  public void ruleChanged(CompiledRule next) {
    wake();
  }
}
