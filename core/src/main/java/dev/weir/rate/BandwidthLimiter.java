package dev.weir.rate;

import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.store.internal.Counters;
import dev.weir.wait.Waiters;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Limits each client's response bytes a second, with a token bucket at which the writing thread
 * waits.
 */
public final class BandwidthLimiter {
  private static final int MAX_STEP = 64 << 10;
  private static final int STEPS_A_SECOND = 20;
  private static final long MAX_WAIT = TimeUnit.DAYS.toMicros(1);

  private final Counter counter;
  private final int step;
  private final Store store;
  private final Waiters waiters;

  public BandwidthLimiter(String rule, long bytesPerSecond, Store store, Waiters waiters) {
    this.step = (int) Math.max(1, Math.min(bytesPerSecond / STEPS_A_SECOND, MAX_STEP));
    long burst = Math.max(2L * step, 2 * bytesPerSecond / STEPS_A_SECOND);
    this.counter =
        Counters.hidden(
            rule, "bandwidth", Limit.of(bytesPerSecond, Duration.ofSeconds(1)).burst(burst));
    this.store = store;
    this.waiters = waiters;
  }

  public Counter counter() {
    return counter;
  }

  /** One response. Small writes are added up, so that they do not each go to the store. */
  public final class Flow {
    private final String client;
    private boolean hasBegun;
    private long owed;

    public Flow(String client) {
      this.client = client;
    }

    /** The most bytes to {@link #send} at once. */
    public int step() {
      return step;
    }

    /** Waits until these bytes may go; false if the wait was cut short. */
    public boolean send(int bytes) {
      owed += bytes;
      if (hasBegun && owed < step) {
        return true;
      }
      hasBegun = true;
      return waiters.sleep(pay());
    }

    /** Charges the last bytes without waiting. The client's next response waits for them. */
    public void end() {
      if (owed > 0) {
        pay();
      }
    }

    private long pay() {
      var charge = new Charge(counter, client, owed, MAX_WAIT);
      owed = 0;
      store.charge(charge);
      return charge.turnIn();
    }
  }
}
