package dev.weir.wait;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A parked thread, and the web application that it works for. The application is known by the
 * thread's context class loader, which a container resets once the request has been answered.
 */
public final class ParkedThread {
  private static final long MAX_DISMISS_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** The threads of every Weir, since an application may wait at one that it does not own. */
  private static final Set<ParkedThread> ALL = ConcurrentHashMap.newKeySet();

  private final Waiters waiters;
  private final Thread thread = Thread.currentThread();
  private final @Nullable ClassLoader application = thread.getContextClassLoader();
  private volatile boolean isDismissed;

  private ParkedThread(Waiters waiters) {
    this.waiters = waiters;
  }

  /** Registers the calling thread, until it calls {@link #leave}. */
  static ParkedThread enter(Waiters waiters) {
    var parked = new ParkedThread(waiters);
    ALL.add(parked);
    return parked;
  }

  void leave() {
    ALL.remove(this);
  }

  boolean isDismissed() {
    return isDismissed;
  }

  static void wakeAll(Waiters waiters) {
    ALL.stream().filter(w -> w.waiters == waiters).forEach(w -> LockSupport.unpark(w.thread));
  }

  /**
   * Ends the waits of a web application that is stopping, and gives their threads a moment to
   * answer. Later they would find its runtime stopped and its class loader closed.
   */
  @SuppressWarnings("ReferenceEquality")
  public static void dismiss(@Nullable ClassLoader application) {
    if (application == null || application == ClassLoader.getSystemClassLoader()) {
      return; // It does not tell this application's threads from others.
    }
    Set<Thread> answering = new HashSet<>();
    long began = System.nanoTime();
    do {
      for (ParkedThread parked : ALL) {
        if (parked.application == application) {
          parked.isDismissed = true;
          answering.add(parked.thread);
          LockSupport.unpark(parked.thread);
        }
      }
      answering.removeIf(t -> !t.isAlive() || t.getContextClassLoader() != application);
      if (answering.isEmpty()) {
        return;
      }
      LockSupport.parkNanos(POLL_NANOS);
    } while (System.nanoTime() - began < MAX_DISMISS_NANOS);
  }
}
