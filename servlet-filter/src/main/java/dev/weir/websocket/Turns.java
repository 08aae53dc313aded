package dev.weir.websocket;

import dev.weir.spi.ThrottledLog;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a warning and the application's sends apart, since a container may fail the second of two
 * that overlap. The application's own are not kept from each other. Whoever is returned a warning
 * sends it, and then calls {@link #warned}.
 */
final class Turns {
  /** As long as Tomcat lets a send block. */
  private static final long LONGEST_WAIT = TimeUnit.SECONDS.toNanos(20);

  private static final ThrottledLog FAILURE = new ThrottledLog();

  private final Queue<Runnable> held = new ArrayDeque<>(0);
  private int sends;
  private boolean isBetweenParts;
  private boolean isWarning;
  private boolean isClosed;
  private @Nullable String waiting;

  /** The container may call the application on this thread, which must not wait for itself. */
  private @Nullable Thread warner;

  /** Only the latest warning waits. */
  synchronized @Nullable String offer(String warning) {
    waiting = warning;
    return due();
  }

  /** Begins a send that may block. */
  synchronized void begin() {
    sends++;
    long end = System.nanoTime() + LONGEST_WAIT;
    try {
      for (long left = LONGEST_WAIT; left > 0 && mustWait(); left = end - System.nanoTime()) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean mustWait() {
    return isWarning && !isClosed && !Thread.currentThread().equals(warner);
  }

  /** Begins a send that must not block. If this returns false, it is run after the warning. */
  synchronized boolean beginOrHold(Runnable send) {
    sends++;
    if (isWarning) {
      held.add(send);
    }
    return !isWarning;
  }

  synchronized void setBetweenParts(boolean isBetweenParts) {
    this.isBetweenParts = isBetweenParts;
  }

  synchronized @Nullable String end() {
    sends--;
    return due();
  }

  private @Nullable String due() {
    String warning = waiting;
    if (warning == null || sends > 0 || isBetweenParts || isWarning || isClosed) {
      return null;
    }
    waiting = null;
    isWarning = true;
    warner = Thread.currentThread();
    return warning;
  }

  /** The warning will end on another thread. */
  synchronized void handOver() {
    warner = null;
  }

  void warned() {
    for (Runnable send; (send = nextHeld()) != null; ) {
      try {
        send.run();
      } catch (RuntimeException e) {
        FAILURE.sampled(count -> "A WebSocket's SendHandler threw " + ThrottledLog.describe(e));
      }
    }
  }

  private synchronized @Nullable Runnable nextHeld() {
    Runnable send = held.poll();
    isWarning = send != null;
    warner = isWarning ? Thread.currentThread() : null;
    notifyAll();
    return send;
  }

  synchronized void close() {
    isClosed = true;
    notifyAll();
  }
}
