package dev.weir.websocket;

import dev.weir.spi.ThrottledLog;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Weir's warning and the application's sends on one socket apart, since a container may fail
 * the second of two that overlap. It is like a read-write lock: the application's sends may overlap
 * each other, and a warning goes out alone. A warning never waits on a thread. It is kept here, and
 * returned to whoever ends the last send, who sends it and then calls {@link #warningSent}.
 */
final class SendLock {
  /** As long as Tomcat lets a send block. */
  private static final long LONGEST_WAIT = TimeUnit.SECONDS.toNanos(20);

  private static final ThrottledLog FAILURE = new ThrottledLog();

  private final Queue<Runnable> queued = new ArrayDeque<>(0);
  private int sends;
  private boolean isBetweenParts;
  private boolean isSendingWarning;
  private boolean isClosed;
  private @Nullable String nextWarning;

  /** The container may call the application on this thread, which must not wait for itself. */
  private @Nullable Thread warningThread;

  /** Returns the warning if it may be sent now. If not, it replaces any that is kept. */
  synchronized @Nullable String offer(String warning) {
    nextWarning = warning;
    return takeWarningIfFree();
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
    return isSendingWarning && !isClosed && !Thread.currentThread().equals(warningThread);
  }

  /** Begins a send that must not block. If this returns false, it is run after the warning. */
  synchronized boolean beginOrQueue(Runnable send) {
    sends++;
    if (isSendingWarning) {
      queued.add(send);
    }
    return !isSendingWarning;
  }

  synchronized void setBetweenParts(boolean isBetweenParts) {
    this.isBetweenParts = isBetweenParts;
  }

  synchronized @Nullable String end() {
    sends--;
    return takeWarningIfFree();
  }

  private @Nullable String takeWarningIfFree() {
    String warning = nextWarning;
    if (warning == null || sends > 0 || isBetweenParts || isSendingWarning || isClosed) {
      return null;
    }
    nextWarning = null;
    isSendingWarning = true;
    warningThread = Thread.currentThread();
    return warning;
  }

  /** For a warning that is sent asynchronously, so that its thread must wait like any other. */
  synchronized void releaseThread() {
    warningThread = null;
  }

  void warningSent() {
    for (Runnable send; (send = nextQueued()) != null; ) {
      try {
        send.run();
      } catch (RuntimeException e) {
        FAILURE.threw("A WebSocket's SendHandler threw", e);
      }
    }
  }

  private synchronized @Nullable Runnable nextQueued() {
    Runnable send = queued.poll();
    isSendingWarning = send != null;
    warningThread = isSendingWarning ? Thread.currentThread() : null;
    notifyAll();
    return send;
  }

  synchronized void close() {
    isClosed = true;
    notifyAll();
  }
}
