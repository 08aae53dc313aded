package dev.weir.breaker;

import dev.weir.rule.BreakerSettings;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The calls that have lately ended, and whether too many of them have failed.
 *
 * <p>One client's failures must not speak for the service. So the client with the most counts with
 * only one more than the client with the next most, and with none if nobody else has failed. When
 * all clients fail alike, nothing is left out.
 *
 * <p>Successes are too many to keep by client. Each slice of the window counts those of its first
 * caller apart, which tells nearly all of a client that sends most calls, as a proxy does.
 */
final class CallWindow {
  /** The window moves in so many steps. */
  private static final int SLICES = 60;

  /** Where more clients than this fail in one slice, each further failure is another client's. */
  private static final int MOST_NAMED = 32;

  private static final class Slice {
    final long end;
    final @Nullable Sender first;
    final LongAdder successesOfFirst = new LongAdder();
    final LongAdder otherSuccesses = new LongAdder();
    final Map<Sender, Long> failuresByClient = new HashMap<>(0);
    long failures;

    Slice(long end, @Nullable Sender first) {
      this.end = end;
      this.first = first;
    }

    boolean isFirst(@Nullable Sender sender) {
      return sender != null && first != null && first.isSameClient(sender);
    }

    void succeed(@Nullable Sender sender) {
      (isFirst(sender) ? successesOfFirst : otherSuccesses).increment();
    }

    void fail(@Nullable Sender sender) {
      failures++;
      if (sender != null
          && (failuresByClient.size() < MOST_NAMED
              || failuresByClient.containsKey(sender.client()))) {
        failuresByClient.merge(sender.client(), 1L, Long::sum);
      }
    }
  }

  private final long length;
  private final ArrayDeque<Slice> slices = new ArrayDeque<>();
  private volatile Slice latest = new Slice(Long.MIN_VALUE, null);

  /** Whether one more call, even a good one, could open the breaker by reaching the minimum. */
  private volatile boolean awaitsMinimum;

  CallWindow(long length) {
    this.length = length;
  }

  /**
   * Counts a call, and returns whether too many have failed. A success usually takes no lock:
   * within one slice, it cannot raise the failure rate.
   */
  boolean add(CallResult result, long at, @Nullable Sender sender, BreakerSettings settings) {
    Slice slice = latest;
    if (result == CallResult.SUCCESS && at < slice.end) {
      slice.succeed(sender);
      return awaitsMinimum && failsTooOftenWith(CallResult.NEUTRAL, at, sender, settings);
    }
    return result != CallResult.NEUTRAL && failsTooOftenWith(result, at, sender, settings);
  }

  private synchronized boolean failsTooOftenWith(
      CallResult result, long at, @Nullable Sender sender, BreakerSettings settings) {
    if (at >= latest.end) {
      latest = new Slice(at + Math.max(1, length / SLICES), sender);
      slices.add(latest);
    }
    slices.removeIf(slice -> slice.end <= at - length);
    if (result == CallResult.FAILURE) {
      latest.fail(sender);
      awaitsMinimum = true; // before the sum, so that no success slips between the two
    } else if (result == CallResult.SUCCESS) {
      latest.succeed(sender);
    }
    long failures = 0;
    long successes = 0;
    for (Slice slice : slices) {
      failures += slice.failures;
      successes += slice.successesOfFirst.sum() + slice.otherSuccesses.sum();
    }
    boolean isEnough = failures + successes >= settings.minimumCalls();
    awaitsMinimum = failures > 0 && !isEnough;
    return isEnough
        && reachesRate(failures, successes, settings)
        && reachesRate(withoutExcess(failures), successes, settings);
  }

  private static boolean reachesRate(long failures, long successes, BreakerSettings settings) {
    return failures > 0 && failures * 100 >= (failures + successes) * settings.failureRate();
  }

  /** The failures that speak for the service. */
  private long withoutExcess(long failures) {
    Map<Sender, Long> byClient = new HashMap<>();
    for (Slice slice : slices) {
      slice.failuresByClient.forEach((client, count) -> byClient.merge(client, count, Long::sum));
    }
    joinWorstPair(byClient);
    long most = 0;
    long next = 0;
    for (long count : byClient.values()) {
      next = Math.max(next, Math.min(most, count));
      most = Math.max(most, count);
    }
    return most == failures ? 0 : failures - most + Math.min(most, Math.max(next, 1) + 1);
  }

  /** Takes the worst client and the worst that may be the same caller for one. */
  private static void joinWorstPair(Map<Sender, Long> failures) {
    Comparator<Sender> byFailures =
        Comparator.comparing(client -> failures.getOrDefault(client, 0L));
    failures.keySet().stream()
        .max(byFailures)
        .ifPresent(
            worst ->
                failures.keySet().stream()
                    .filter(worst::isUserAndAddressWith)
                    .max(byFailures)
                    .map(failures::remove)
                    .ifPresent(more -> failures.merge(worst, more, Long::sum)));
  }

  /** Gives a new window the successes that this one knows to be that client's. */
  synchronized void copySuccesses(Sender client, CallWindow to) {
    synchronized (to) {
      for (Slice slice : slices) {
        if (slice.isFirst(client)) {
          to.latest = new Slice(slice.end, null);
          to.latest.otherSuccesses.add(slice.successesOfFirst.sum());
          to.slices.add(to.latest);
        }
      }
    }
  }

  /** The client that has made all of these calls, if one has. */
  synchronized @Nullable Sender onlyClient() {
    Sender only = latest.first == null ? null : latest.first.client();
    for (Slice slice : slices) {
      if (!slice.isFirst(only)
          || slice.otherSuccesses.sum() > 0
          || slice.failures > slice.failuresByClient.getOrDefault(only, 0L)) {
        return null;
      }
    }
    return only;
  }
}
