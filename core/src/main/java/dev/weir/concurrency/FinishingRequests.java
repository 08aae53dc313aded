package dev.weir.concurrency;

import dev.weir.rule.Limit;
import dev.weir.store.Counter;
import dev.weir.store.internal.Counters;
import dev.weir.wait.Waiters;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One rule's requests that are <i>finishing</i>: their client may have the whole response, but
 * their work has not ended, or what they hold is still on its way back to the store.
 *
 * <p>That client's next request must not be refused for them, and must not overlap with their work
 * either. So before its last byte, a request leaves a mark in the store and at its bulkheads, and
 * it removes those when all is back. A request that finds no room and such a mark waits for up to a
 * second. Without a mark it is refused at once.
 *
 * <p>The waits are in real time, since they bridge the scheduling of threads and the network.
 */
public final class FinishingRequests {
  /** How long a mark lasts, and the longest wait for one. */
  public static final Duration LONGEST = Duration.ofSeconds(1);

  /** A WebSocket's close leaves no mark, as the container answers it before Weir hears of it. */
  private static final Duration LONGEST_UNMARKED = Duration.ofMillis(200);

  private static final int MOST_UNMARKED = 16;
  private static final int FEWEST_PER_CLIENT = 4;
  private static final long FIRST_PAUSE_NANOS = 500_000;
  private static final long LONGEST_PAUSE_NANOS = 20_000_000;

  private final Counter marks;
  private final int mostPerClient;
  private final Waiters waiting;
  private final Map<String, Integer> waiters = new HashMap<>();
  private int unmarkedWaiters;

  /** {@code inFlight} is how many requests a client may have at once, if the rule says. */
  public FinishingRequests(String rule, int inFlight, Waiters waiting) {
    this.marks = Counters.hidden(rule, Counters.FINISHING, Limit.of(Limit.MAX_COUNT, LONGEST));
    this.mostPerClient = Math.max(inFlight, FEWEST_PER_CLIENT);
    this.waiting = waiting;
  }

  /** Counts each client's marks. */
  public Counter marks() {
    return marks;
  }

  /** Lets the calling thread wait; null if too many do. */
  public synchronized @Nullable Wait beginWait(String client, boolean isMarked) {
    if (waiters.getOrDefault(client, 0) >= mostPerClient
        || (!isMarked && unmarkedWaiters >= MOST_UNMARKED)) {
      return null;
    }
    waiters.merge(client, 1, Integer::sum);
    unmarkedWaiters += isMarked ? 0 : 1;
    return new Wait(client, isMarked);
  }

  private synchronized void end(Wait wait) {
    waiters.computeIfPresent(wait.client, (client, count) -> count == 1 ? null : count - 1);
    unmarkedWaiters -= wait.isMarked ? 0 : 1;
  }

  /** Waits until the condition holds or {@link System#nanoTime} has reached {@code until}. */
  static boolean await(Waiters waiting, BooleanSupplier condition, long until) {
    BooleanSupplier isOver = () -> condition.getAsBoolean() || System.nanoTime() - until >= 0;
    waiting.await(
        isOver,
        () ->
            waiting.now() + Math.max(1, TimeUnit.NANOSECONDS.toMicros(until - System.nanoTime())));
    return isOver.getAsBoolean(); // Else an interrupt or the application's end has cut it short.
  }

  /** One request's pauses between its tries. */
  public final class Wait implements AutoCloseable {
    private final String client;
    private final boolean isMarked;
    private final long until;
    private long pause = FIRST_PAUSE_NANOS;

    private Wait(String client, boolean isMarked) {
      this.client = client;
      this.isMarked = isMarked;
      this.until = System.nanoTime() + (isMarked ? LONGEST : LONGEST_UNMARKED).toNanos();
    }

    /** Returns whether to try again. */
    public boolean pause() {
      long now = System.nanoTime();
      pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
      return now - until < 0 && await(waiting, () -> false, now + pause);
    }

    @Override
    public void close() {
      end(this);
    }
  }
}
