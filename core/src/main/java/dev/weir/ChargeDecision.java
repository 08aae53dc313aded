package dev.weir;

import dev.weir.rate.Charges;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** A decision, worked out from its charges when somebody asks. */
final class ChargeDecision implements Decision {
  private final long retryIn;
  private final boolean isBanned;
  private final Charge[] charges;

  /** {@code retryIn} is in microseconds, and 0 if the call is allowed. */
  ChargeDecision(long retryIn, boolean isBanned, Charge... charges) {
    this.isBanned = isBanned;
    this.retryIn = retryIn;
    this.charges = charges;
  }

  /** Under one limit the charge is the decision too, as allocation is most of what that costs. */
  static final class Single extends Charge implements Decision {
    Single(Counter counter, String client, long cost) {
      super(counter, client, cost);
    }

    private ChargeDecision whole() {
      return new ChargeDecision(fits() ? 0 : Math.max(1, retryIn()), false, this);
    }

    @Override
    public boolean allowed() {
      return fits();
    }

    @Override
    public long limit() {
      return whole().limit();
    }

    @Override
    public long remaining() {
      return isReported() ? super.remaining() : whole().remaining();
    }

    @Override
    public Duration retryAfter() {
      return whole().retryAfter();
    }

    @Override
    public Duration resetAfter() {
      return whole().resetAfter();
    }

    @Override
    public String toString() {
      return whole().toString();
    }
  }

  @Override
  public boolean allowed() {
    return retryIn == 0;
  }

  @Override
  public long limit() {
    Charge tightest = Charges.tightest(null, charges);
    return tightest == null ? uncounted() : tightest.capacity();
  }

  @Override
  public long remaining() {
    Charge tightest = Charges.tightest(null, charges);
    return tightest == null || isBanned ? uncounted() : tightest.remaining();
  }

  private long uncounted() {
    return allowed() ? Long.MAX_VALUE : 0;
  }

  @Override
  public Duration retryAfter() {
    return retryIn == Charge.NEVER ? NEVER : Duration.of(retryIn, ChronoUnit.MICROS);
  }

  @Override
  public Duration resetAfter() {
    Charge tightest = Charges.tightest(null, charges);
    long resetIn = tightest == null ? 0 : tightest.resetIn();
    return Duration.of(isBanned ? Math.max(resetIn, retryIn) : resetIn, ChronoUnit.MICROS);
  }

  @Override
  public String toString() {
    return allowed()
        ? "allowed, " + remaining() + " remaining"
        : "refused, retry after " + retryAfter();
  }
}
