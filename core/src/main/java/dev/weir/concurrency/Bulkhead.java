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

/** So many slots on this node. A freed slot goes straight to the longest waiter. */
public final class Bulkhead {
  /** One thread's wish for a slot. */
  private static final class Claim {
    final Thread thread = Thread.currentThread();
    final long deadline;
    long number;
    volatile boolean hasSlot;

    Claim(long deadline) {
      this.deadline = deadline;
    }
  }

  private static final long UNTIMED = Long.MIN_VALUE;

  private final Waiters waiting;
  private volatile @Nullable LatencySampler gauge;
  private final ReentrantLock lock = new ReentrantLock();

  /** By deadline, so that one who has waited at another bulkhead keeps its place. */
  private final TreeSet<Claim> claims =
      new TreeSet<>(
          Comparator.<Claim>comparingLong(c -> c.deadline).thenComparingLong(c -> c.number));

  /** When each finishing request was marked, the oldest first. */
  private final Map<Object, Long> finishing = new LinkedHashMap<>();

  private long arrivals;
  private volatile int size;
  private int inFlight;

  private Bulkhead(Waiters waiting, int size, @Nullable LatencySampler gauge) {
    this.waiting = waiting;
    this.size = size;
    this.gauge = gauge;
  }

  public static Bulkhead of(int size, Waiters waiting) {
    return new Bulkhead(waiting, size, null);
  }

  /** One that finds its size from the times that its slots are held for. */
  public static Bulkhead auto(Waiters waiting) {
    var gauge = new LatencySampler(waiting.now());
    return new Bulkhead(waiting, gauge.limit(), gauge);
  }

  /** Takes another size, or {@link Overload#AUTO}. Those in flight keep their slots. */
  public void resize(int slots) {
    lock.lock();
    try {
      LatencySampler next =
          slots != Overload.AUTO ? null : gauge != null ? gauge : new LatencySampler(waiting.now());
      gauge = next;
      size = next == null ? slots : next.limit();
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
    var claim = new Claim(deadline);
    return enterOrQueue(claim)
        || await(
            claim, () -> waiting.await(() -> claim.hasSlot || givesUp.getAsBoolean(), deadline));
  }

  /**
   * Takes a slot that is free, or waits for one of a request that is {@linkplain FinishingRequests
   * finishing}, unless each of those has a waiter already.
   */
  public boolean enterAfterFinishing(Runnable beforeWait) {
    Claim claim;
    long until;
    lock.lock();
    try {
      if (enterOrQueue(null)) {
        return true;
      }
      dropOldMarks();
      if (claims.size() >= finishing.size()) {
        return false;
      }
      until = System.nanoTime() + FinishingRequests.LONGEST.toNanos();
      claim = new Claim(waiting.now());
      enterOrQueue(claim);
    } finally {
      lock.unlock();
    }
    return await(
        claim,
        () -> {
          beforeWait.run();
          FinishingRequests.await(waiting, () -> claim.hasSlot, until);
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

  private boolean await(Claim claim, Runnable wait) {
    try {
      wait.run();
    } catch (Throwable e) {
      if (!withdraw(claim)) {
        leave();
      }
      throw e;
    }
    // A slot that was handed over just as the time ran out is used, not lost.
    return !withdraw(claim);
  }

  /** False if the claim has been given a slot. */
  private boolean withdraw(Claim claim) {
    lock.lock();
    try {
      return claims.remove(claim);
    } finally {
      lock.unlock();
    }
  }

  private boolean enterOrQueue(@Nullable Claim claim) {
    lock.lock();
    try {
      if (inFlight < size) {
        inFlight++;
        return true;
      }
      if (gauge != null) {
        gauge.wasFull();
      }
      if (claim != null) {
        claim.number = arrivals++;
        claims.add(claim);
      }
      return false;
    } finally {
      lock.unlock();
    }
  }

  /** The time to give to {@link #leave(long, boolean)}; reads no clock where none is needed. */
  public long now() {
    return gauge == null ? UNTIMED : waiting.now();
  }

  /** Frees a slot whose request ran from {@code began} until now. */
  public void leave(long began, boolean hasFailed) {
    lock.lock();
    try {
      if (gauge != null && began != UNTIMED) {
        gauge.sample(began, waiting.now(), hasFailed);
        size = gauge.limit();
      }
    } finally {
      free();
      lock.unlock();
    }
  }

  /** Frees a slot whose time says nothing of the service. */
  public void leave() {
    lock.lock();
    try {
      free();
    } finally {
      lock.unlock();
    }
  }

  private void free() {
    inFlight--;
    handOver();
  }

  private void handOver() {
    // Closing ends open calls, whose slots must not let a waiter into a stopped application.
    while (inFlight < size && !claims.isEmpty() && !waiting.isClosed()) {
      Claim next = claims.first();
      claims.remove(next);
      inFlight++;
      next.hasSlot = true;
      LockSupport.unpark(next.thread);
    }
  }
}
