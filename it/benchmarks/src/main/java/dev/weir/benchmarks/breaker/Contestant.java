package dev.weir.benchmarks.breaker;

import dev.weir.Calls;
import dev.weir.Limiter;
import dev.weir.Weir;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig.SlidingWindowSynchronizationStrategy;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig.SlidingWindowType;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Closed breakers. Weir's window is the last 60 seconds, like Resilience4j's time-based one. */
enum Contestant {
  WEIR,
  R4J_COUNT,
  R4J_COUNT_LOCK_FREE,
  R4J_TIME,
  R4J_TIME_LOCK_FREE,
  /** A floor: Resilience4j's counting window, driven by hand so that it reads no clock. */
  R4J_UNTIMED,
  /** A floor: reads the clock once, as any window of time must. */
  CLOCK;

  Supplier<Object> around(Supplier<Object> work) {
    return switch (this) {
      case WEIR -> weir(work::get);
      case R4J_COUNT, R4J_COUNT_LOCK_FREE, R4J_TIME, R4J_TIME_LOCK_FREE ->
          resilience4j().decorateSupplier(work);
      case R4J_UNTIMED -> untimed(resilience4j(), work);
      case CLOCK -> () -> System.nanoTime() == Long.MIN_VALUE ? this : work.get();
    };
  }

  private static Supplier<Object> weir(Calls.Work<Object, RuntimeException> work) {
    Limiter rule = Weir.builder().set("rules.payments.breaker", "on").build().rule("payments");
    return () -> rule.call(work);
  }

  private CircuitBreaker resilience4j() {
    boolean isTimeBased = this == R4J_TIME || this == R4J_TIME_LOCK_FREE;
    boolean isLockFree = this == R4J_COUNT_LOCK_FREE || this == R4J_TIME_LOCK_FREE;
    return CircuitBreaker.of(
        "payments",
        CircuitBreakerConfig.custom()
            .slidingWindow(
                60,
                10,
                isTimeBased ? SlidingWindowType.TIME_BASED : SlidingWindowType.COUNT_BASED,
                isLockFree
                    ? SlidingWindowSynchronizationStrategy.LOCK_FREE
                    : SlidingWindowSynchronizationStrategy.SYNCHRONIZED)
            .build());
  }

  private static Supplier<Object> untimed(CircuitBreaker breaker, Supplier<Object> work) {
    return () -> {
      breaker.acquirePermission();
      Object result = work.get();
      breaker.onSuccess(0, TimeUnit.NANOSECONDS);
      return result;
    };
  }
}
