package dev.weir.concurrency;

import dev.weir.rule.Limit;
import dev.weir.share.Shares;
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
  private static final Duration MAX_UNMARKED_WAIT = Duration.ofMillis(200);

  private static final int MAX_UNMARKED_WAITS = 16;
  private static final int MIN_WAITS_PER_CLIENT = 4;
  private static final long FIRST_PAUSE_NANOS = 500_000;
  private static final long MAX_PAUSE_NANOS = 20_000_000;

  private final Counter marks;
  private final int maxWaitsPerClient;
  private final Waiters waiters;
  private final Map<String, Integer> waitsByClient = new HashMap<>();
  private final Shares unmarkedWaits = new Shares();

  /** {@code inFlight} is how many requests a client may have at once, if the rule says. */
  public FinishingRequests(String rule, int inFlight, Waiters waiters) {
    this.marks = Counters.hidden(rule, Counters.FINISHING, Limit.of(Limit.MAX_COUNT, LONGEST));
    this.maxWaitsPerClient = Math.max(inFlight, MIN_WAITS_PER_CLIENT);
    this.waiters = waiters;
  }

  /** Counts each client's marks. */
  public Counter marks() {
    return marks;
  }

  /** Lets the calling thread wait; null if too many do. */
  public synchronized @Nullable Wait beginWait(String client, String sender, boolean isMarked) {
    if (waitsByClient.getOrDefault(client, 0) >= maxWaitsPerClient
        || (!isMarked
            && !unmarkedWaits.mayTake(sender, 1, MAX_UNMARKED_WAITS - unmarkedWaits.total()))) {
      return null;
    }
    waitsByClient.merge(client, 1, Integer::sum);
    unmarkedWaits.take(sender, isMarked ? 0 : 1);
    return new Wait(client, sender, isMarked);
  }

  private synchronized void end(Wait wait) {
    waitsByClient.computeIfPresent(wait.client, (client, count) -> count == 1 ? null : count - 1);
    unmarkedWaits.giveBack(wait.sender, wait.isMarked ? 0 : 1);
  }

  /** Waits until the condition holds or {@link System#nanoTime} has reached {@code until}. */
  static boolean await(Waiters waiters, BooleanSupplier condition, long until) {
    BooleanSupplier isOver = () -> condition.getAsBoolean() || System.nanoTime() - until >= 0;
    waiters.await(
        isOver,
        () ->
            waiters.now() + Math.max(1, TimeUnit.NANOSECONDS.toMicros(until - System.nanoTime())));
    return isOver.getAsBoolean(); // Else an interrupt or the application's end has cut it short.
  }

  /** One request's pauses between its tries. */
  public final class Wait implements AutoCloseable {
    private final String client;
    private final String sender;
    private final boolean isMarked;
    private final long until;
    private long pause = FIRST_PAUSE_NANOS;

    private Wait(String client, String sender, boolean isMarked) {
      this.sender = sender;
      this.client = client;
      this.isMarked = isMarked;
      this.until = System.nanoTime() + (isMarked ? LONGEST : MAX_UNMARKED_WAIT).toNanos();
    }

    /** Returns whether to try again. */
    public boolean pause() {
      long now = System.nanoTime();
      pause = Math.min(2 * pause, MAX_PAUSE_NANOS);
      return now - until < 0 && await(waiters, () -> false, now + pause);
    }

    @Override
    public void close() {
      end(this);
    }
  }
}
