package dev.weir.rule;

import static dev.weir.rule.internal.Preconditions.forbid;

import java.time.Duration;

/**
 * When a rule's circuit breaker opens and closes. Start from {@link #DEFAULTS}.
 *
 * @param failureRate it opens when this percentage of the window's calls has failed
 * @param minimumCalls but not before the window holds so many
 * @param window how far back calls count
 * @param openFor how long it then refuses all calls
 * @param probes after that, so many calls must succeed for it to close; one failure opens it again
 * @param slowCall a call fails when it has had no answer for this long; zero for never
 */
public record BreakerSettings(
    int failureRate,
    int minimumCalls,
    Duration window,
    Duration openFor,
    int probes,
    Duration slowCall) {

  public static final BreakerSettings DEFAULTS =
      new BreakerSettings(50, 10, Duration.ofSeconds(60), Duration.ofSeconds(30), 3, Duration.ZERO);

  public BreakerSettings {
    forbid(failureRate < 1 || failureRate > 100, "a failure rate is from 1% to 100%");
    forbid(
        minimumCalls < 1
            || probes < 1
            || window.toMillis() < 1
            || openFor.toMillis() < 1
            || slowCall.isNegative(),
        "a breaker's counts and times are above 0");
  }

  public BreakerSettings withFailureRate(int percent) {
    return new BreakerSettings(percent, minimumCalls, window, openFor, probes, slowCall);
  }

  public BreakerSettings withMinimumCalls(int calls) {
    return new BreakerSettings(failureRate, calls, window, openFor, probes, slowCall);
  }

  public BreakerSettings withWindow(Duration length) {
    return new BreakerSettings(failureRate, minimumCalls, length, openFor, probes, slowCall);
  }

  public BreakerSettings withOpenFor(Duration length) {
    return new BreakerSettings(failureRate, minimumCalls, window, length, probes, slowCall);
  }

  public BreakerSettings withProbes(int calls) {
    return new BreakerSettings(failureRate, minimumCalls, window, openFor, calls, slowCall);
  }

  public BreakerSettings withSlowCall(Duration length) {
    return new BreakerSettings(failureRate, minimumCalls, window, openFor, probes, length);
  }
}
