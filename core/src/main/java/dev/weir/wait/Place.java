package dev.weir.wait;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One thread's place in a {@link WaitQueue}. The thread is unparked if it loses it. */
public final class Place implements AutoCloseable {
  final WaitQueue queue;
  final String sender;

  /** What the rule counts the waiter under; null for a place that cannot be taken away. */
  final @Nullable String key;

  private final Thread thread = Thread.currentThread();
  private volatile boolean isLost;

  /** From the start, so that an undeploy also finds a thread that is about to park. */
  final ParkedThread registration;

  Place(WaitQueue queue, Waiters waiters, String sender, @Nullable String key) {
    this.registration = ParkedThread.enter(waiters);
    this.queue = queue;
    this.sender = sender;
    this.key = key;
  }

  public boolean isLost() {
    return isLost;
  }

  void lose() {
    isLost = true;
    LockSupport.unpark(thread);
  }

  @Override
  public void close() {
    registration.leave();
    queue.leave(this);
  }
}
