package dev.weir.breaker;

import dev.weir.share.Shares;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Lets a few probes through. It closes when enough have succeeded, and opens when one fails.
 *
 * <p>Where calls have clients, none of them can keep the breaker from closing. A client has only
 * its share of the probes at a time, and a probe that waits for its client keeps no other client
 * out. A failed probe opens the breaker for its client, and for all only once a second client's has
 * failed.
 */
final class HalfOpenState implements BreakerState, CallTimer.Listener {
  private static final long RETRY_HINT_MICROS = 1_000_000;

  private final Breaker breaker;
  private final long slowCall;
  private final AtomicInteger free;
  private final AtomicInteger successes;
  private final AtomicReference<@Nullable Sender> firstToFail = new AtomicReference<>();
  private final CallTimer probes;

  /** {@code successes} counts the probes that have succeeded since one really failed. */
  HalfOpenState(Breaker breaker, AtomicInteger successes) {
    this.breaker = breaker;
    this.successes = successes;
    this.free = new AtomicInteger(breaker.settings.probes());
    this.slowCall =
        breaker.settings.slowCall().isZero()
            ? CallTimer.NEVER
            : Breaker.micros(breaker.settings.slowCall());
    this.probes =
        new CallTimer(breaker, slowCall, Breaker.micros(breaker.settings.openFor()), this);
  }

  @Override
  public String label() {
    return "half-open";
  }

  @Override
  public void advance() {
    probes.endOverdue();
    breaker.closeIfRecovered(this, successes);
  }

  @Override
  public synchronized @Nullable BreakerCall enter(@Nullable Sender sender) {
    long held = sender == null ? 0 : probes.madeBy(sender);
    if (!Shares.isWithinShare(held, 1, held == 0 ? freeForNewcomer() : free.get())) {
      return null;
    }
    free.decrementAndGet();
    return probes.start(sender);
  }

  private long freeForNewcomer() {
    return free.get() + probes.waitingForClients();
  }

  @Override
  public long refusesFor() {
    return freeForNewcomer() > 0 ? 0 : RETRY_HINT_MICROS;
  }

  @Override
  public void count(CallResult result, long at, @Nullable Sender sender) {
    switch (result) {
      case NEUTRAL -> free.incrementAndGet();
      case FAILURE -> fail(at, sender, new AtomicInteger());
      case SUCCESS -> {
        successes.incrementAndGet();
        breaker.closeIfRecovered(this, successes);
        if (sender != null) {
          free.incrementAndGet(); // Those that are still out may never end.
        }
      }
    }
  }

  private void fail(long at, @Nullable Sender sender, AtomicInteger successesKept) {
    Sender first = sender == null ? null : firstToFail.compareAndExchange(null, sender);
    if (sender == null
        || (first != null && !first.isSameClient(sender) && !first.isUserAndAddressWith(sender))) {
      breaker.move(this, new OpenState(breaker, at, successesKept));
    } else {
      breaker.openForClient(this, at, sender);
      free.incrementAndGet();
    }
  }

  /**
   * A healthy service may take longer than {@code open-for}, so such a probe's success still
   * counts. One that its upload has held up says nothing so far.
   */
  @Override
  public void overdue(long at, long took, boolean hasWaited, @Nullable Sender sender) {
    if (took >= slowCall) {
      fail(at, sender, new AtomicInteger());
    } else if (hasWaited) {
      free.incrementAndGet();
    } else {
      fail(at, sender, successes);
    }
  }

  @Override
  public void succeededLate(long took) {
    if (took < slowCall) {
      successes.incrementAndGet();
    }
  }
}
