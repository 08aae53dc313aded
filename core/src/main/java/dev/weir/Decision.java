package dev.weir;

import dev.weir.engine.Guard;
import dev.weir.rate.Charges;
import dev.weir.store.Charge;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** The answer to {@link Limiter#tryAcquire}. Of several limits, it describes the tightest. */
public final class Decision {
  /** The {@link #retryAfter()} of a call that can never pass: about 292 years. */
  public static final Duration NEVER = Duration.ofNanos(Long.MAX_VALUE);

  private final boolean allowed;
  private final Charge[] charges;

  Decision(boolean allowed, Charge[] charges) {
    this.allowed = allowed;
    this.charges = charges;
  }

  /** Whether the caller may go on. A refused call has taken nothing. */
  public boolean allowed() {
    return allowed;
  }

  /** The most permits at once; {@link Long#MAX_VALUE} where the call passed uncounted. */
  public long limit() {
    Charge tightest = Charges.tightest(null, charges);
    return tightest == null ? uncounted() : tightest.capacity();
  }

  /** The permits left now; {@link Long#MAX_VALUE} where the call passed uncounted. */
  public long remaining() {
    Charge tightest = Charges.tightest(null, charges);
    return tightest == null ? uncounted() : tightest.remaining();
  }

  private long uncounted() {
    return allowed ? Long.MAX_VALUE : 0;
  }

  /** How long until the same call passes, if nobody else takes the permits: zero if it did. */
  public Duration retryAfter() {
    if (allowed) {
      return Duration.ZERO;
    }
    if (charges.length == 0) {
      return Guard.DEGRADED_WAIT;
    }
    long wait = charges[Charges.slowest(charges)].retryIn();
    return wait == Charge.NEVER ? NEVER : Duration.of(wait, ChronoUnit.MICROS);
  }

  /** How long until the allowance is whole again. */
  public Duration resetAfter() {
    Charge tightest = Charges.tightest(null, charges);
    return tightest == null ? Duration.ZERO : Duration.of(tightest.resetIn(), ChronoUnit.MICROS);
  }

  @Override
  public String toString() {
    return allowed
        ? "allowed, " + remaining() + " remaining"
        : "refused, retry after " + retryAfter();
  }
}
