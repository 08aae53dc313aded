package dev.weir.benchmarks.simulation;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import dev.weir.testing.Simulation.Door;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Netflix's adaptive limits, fed each request's time, or the means of short windows. */
public enum Netflix {
  GRADIENT2,
  GRADIENT2_WINDOWED,
  VEGAS,
  VEGAS_WINDOWED;

  /** The shortest that the library allows, and Weir's shortest too. */
  private static final int WINDOW_MILLIS = 100;

  public Door door(LongSupplier micros) {
    Limiter<Void> limiter =
        SimpleLimiter.newBuilder()
            .limit(limit())
            .nanoClock(() -> 1000 * micros.getAsLong())
            .build();
    return () -> limiter.acquire(null).map(listener -> listener::onSuccess);
  }

  private Limit limit() {
    return switch (this) {
      // By default it stays between 20 and 200, which would rule out the small and large pools.
      case GRADIENT2 -> Gradient2Limit.newBuilder().minLimit(1).maxConcurrency(1000).build();
      case VEGAS -> VegasLimit.newDefault();
      case GRADIENT2_WINDOWED -> windowed(GRADIENT2.limit());
      case VEGAS_WINDOWED -> windowed(VEGAS.limit());
    };
  }

  private static Limit windowed(Limit limit) {
    return WindowedLimit.newBuilder()
        .minWindowTime(WINDOW_MILLIS, TimeUnit.MILLISECONDS)
        .build(limit);
  }
}
