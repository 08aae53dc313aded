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

  Place(WaitQueue queue, String sender, @Nullable String key) {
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
    queue.leave(this);
  }
}
