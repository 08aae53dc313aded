package dev.weir.concurrency;

import dev.weir.rule.internal.Overload;
import dev.weir.wait.Waiters;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many requests run at once on this node. Each holds a slot, and those that find none
 * may queue for one. A freed slot is handed straight to the head of the queue, so a newcomer cannot
 * overtake it.
 *
 * <p>The number of slots is either fixed, or found by a {@link LatencySampler} from how long they
 * are held.
 */
public final class Bulkhead {
  /** One thread that waits for a slot. */
  private static final class SlotRequest {
    final Thread thread = Thread.currentThread();
    final long deadline;
    long number;
    volatile boolean hasSlot;

    SlotRequest(long deadline) {
      this.deadline = deadline;
    }
  }

  private static final long UNTIMED = Long.MIN_VALUE;

  /** The rule's uploads: as many as slots, but at least two, so that no client has them all. */
  public final SharedRoom uploads = new SharedRoom(() -> Math.max(2, size()));

  private final Waiters waiters;
  private volatile @Nullable LatencySampler sampler;
  private final ReentrantLock lock = new ReentrantLock();

  /** By deadline, so that one who has waited at another bulkhead keeps its place. */
  private final TreeSet<SlotRequest> queue =
      new TreeSet<>(
          Comparator.<SlotRequest>comparingLong(c -> c.deadline).thenComparingLong(c -> c.number));

  /** When each finishing request was marked, the oldest first. */
  private final Map<Object, Long> finishing = new LinkedHashMap<>();

  private long arrivals;
  private volatile int size;
  private int inFlight;

  /** {@code slots} may be {@link Overload#AUTO}, for a size that follows the latency. */
  public Bulkhead(int slots, Waiters waiters) {
    this.waiters = waiters;
    resize(slots);
  }

  /** Changes the size, which may be {@link Overload#AUTO}. Requests in flight keep their slots. */
  public void resize(int slots) {
    lock.lock();
    try {
      if (slots != Overload.AUTO) {
        sampler = null;
      } else if (sampler == null) {
        sampler = new LatencySampler(waiters.now());
      }
      size = sampler == null ? slots : sampler.limit();
      handOver();
    } finally {
      lock.unlock();
    }
  }

  public int size() {
    return size;
  }

  public int inFlight() {
    lock.lock();
    try {
      return inFlight;
    } finally {
      lock.unlock();
    }
  }

  /** Takes a slot if one is free. None is while anybody waits. */
  public boolean tryEnter() {
    return enterOrQueue(null);
  }

  /** Waits for a slot, in order of arrival, until the deadline or until {@code givesUp} holds. */
  public boolean enter(long deadline, BooleanSupplier givesUp) {
    var request = new SlotRequest(deadline);
    return enterOrQueue(request)
        || await(
            request,
            () -> waiters.await(() -> request.hasSlot || givesUp.getAsBoolean(), deadline));
  }

  /**
   * Takes a slot that is free, or waits for one of a request that is {@linkplain FinishingRequests
   * finishing}, unless each of those has a waiter already.
   */
  public boolean enterAfterFinishing(Runnable beforeWait) {
    SlotRequest request;
    long until;
    lock.lock();
    try {
      if (enterOrQueue(null)) {
        return true;
      }
      dropOldMarks();
      if (queue.size() >= finishing.size()) {
        return false;
      }
      until = System.nanoTime() + FinishingRequests.LONGEST.toNanos();
      request = new SlotRequest(waiters.now());
      enterOrQueue(request);
    } finally {
      lock.unlock();
    }
    return await(
        request,
        () -> {
          beforeWait.run();
          FinishingRequests.await(waiters, () -> request.hasSlot, until);
        });
  }

  /** Notes that the request which holds a slot is finishing, or no longer is. */
  public void markFinishing(Object holder, boolean isFinishing) {
    lock.lock();
    try {
      finishing.remove(holder);
      if (isFinishing) {
        finishing.put(holder, System.nanoTime());
      }
      dropOldMarks();
    } finally {
      lock.unlock();
    }
  }

  private void dropOldMarks() {
    Iterator<Long> marks = finishing.values().iterator();
    while (marks.hasNext()
        && System.nanoTime() - marks.next() > FinishingRequests.LONGEST.toNanos()) {
      marks.remove();
    }
  }

  private boolean await(SlotRequest request, Runnable wait) {
    try {
      wait.run();
    } catch (Throwable e) {
      if (!cancel(request)) {
        leave();
      }
      throw e;
    }
    // A slot that was handed over just as the time ran out is used, not lost.
    return !cancel(request);
  }

  /** Leaves the queue. Returns false if the request has been given a slot already. */
  private boolean cancel(SlotRequest request) {
    lock.lock();
    try {
      return queue.remove(request);
    } finally {
      lock.unlock();
    }
  }

  private boolean enterOrQueue(@Nullable SlotRequest request) {
    lock.lock();
    try {
      if (inFlight < size) {
        inFlight++;
        return true;
      }
      if (sampler != null) {
        sampler.wasFull();
      }
      if (request != null) {
        request.number = arrivals++;
        queue.add(request);
      }
      return false;
    } finally {
      lock.unlock();
    }
  }

  /** The time to give to {@link #leave(long, boolean)}; reads no clock where none is needed. */
  public long now() {
    return sampler == null ? UNTIMED : waiters.now();
  }

  /** Frees a slot whose request ran from {@code began} until now. */
  public void leave(long began, boolean hasFailed) {
    lock.lock();
    try {
      if (sampler != null && began != UNTIMED) {
        sampler.sample(began, waiters.now(), hasFailed);
        size = sampler.limit();
      }
    } finally {
      inFlight--;
      handOver();
      lock.unlock();
    }
  }

  /** Frees a slot without sampling its latency. */
  public void leave() {
    leave(UNTIMED, false);
  }

  private void handOver() {
    // Closing ends open calls, whose slots must not let a waiter into a stopped application.
    while (inFlight < size && !queue.isEmpty() && !waiters.isClosed()) {
      SlotRequest next = queue.first();
      queue.remove(next);
      inFlight++;
      next.hasSlot = true;
      LockSupport.unpark(next.thread);
    }
  }
}
