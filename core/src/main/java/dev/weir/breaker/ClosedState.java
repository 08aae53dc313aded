package dev.weir.breaker;

import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Lets all calls through, and opens when too many of those in the window have failed. */
final class ClosedState implements BreakerState, BreakerCall, CallTimer.Listener {
  /** The window moves in so many steps. */
  private static final int SLICES = 60;

  private static final class Slice {
    final long end;
    final LongAdder successes = new LongAdder();
    long failures;

    Slice(long end) {
      this.end = end;
    }
  }

  private final Breaker breaker;
  private final long window;
  private final @Nullable CallTimer timer;
  private final ArrayDeque<Slice> slices = new ArrayDeque<>();
  private volatile Slice latest = new Slice(Long.MIN_VALUE);

  /** Whether one more call, even a good one, could open the breaker by reaching the minimum. */
  private volatile boolean awaitsMinimum;

  ClosedState(Breaker breaker) {
    this.breaker = breaker;
    this.window = Breaker.micros(breaker.settings.window());
    long slowCall = Breaker.micros(breaker.settings.slowCall());
    this.timer = slowCall == 0 ? null : new CallTimer(breaker, slowCall, CallTimer.NEVER, this);
  }

  @Override
  public String label() {
    return "closed";
  }

  @Override
  public void advance() {
    if (timer != null) {
      timer.endOverdue();
    }
  }

  @Override
  public BreakerCall enter() {
    return timer == null ? this : timer.start();
  }

  @Override
  public long refusesFor() {
    return 0;
  }

  @Override
  public void end(CallResult result) {
    count(result, breaker.now());
  }

  /** A success usually takes no lock: within one slice, it cannot raise the failure rate. */
  @Override
  public void count(CallResult result, long at) {
    Slice slice = latest;
    if (result == CallResult.SUCCESS && at < slice.end) {
      slice.successes.increment();
      if (awaitsMinimum) {
        evaluate(CallResult.NEUTRAL, at);
      }
    } else if (result != CallResult.NEUTRAL) {
      evaluate(result, at);
    }
  }

  /** Opening the breaker logs, so it is done outside the monitor. */
  private void evaluate(CallResult result, long at) {
    if (failsTooOftenWith(result, at)) {
      breaker.move(this, new OpenState(breaker, at, new AtomicInteger()));
    }
  }

  private synchronized boolean failsTooOftenWith(CallResult result, long at) {
    if (at >= latest.end) {
      latest = new Slice(at + Math.max(1, window / SLICES));
      slices.add(latest);
    }
    slices.removeIf(slice -> slice.end <= at - window);
    if (result == CallResult.FAILURE) {
      latest.failures++;
      awaitsMinimum = true; // before the sum, so that no success slips between the two
    } else if (result == CallResult.SUCCESS) {
      latest.successes.increment();
    }
    long failures = 0;
    long calls = 0;
    for (Slice slice : slices) {
      failures += slice.failures;
      calls += slice.failures + slice.successes.sum();
    }
    boolean isEnough = calls >= breaker.settings.minimumCalls();
    awaitsMinimum = failures > 0 && !isEnough;
    return isEnough && failures * 100 >= calls * breaker.settings.failureRate();
  }
}
