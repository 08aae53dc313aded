package dev.weir.redis;

import dev.weir.store.RemoteStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Queues the calls for one server, and sends them in batches on one connection.
 *
 * <p>One round trip is under way at a time, and all calls that arrive during it go together in the
 * next. There is no timer, so no call waits for a batch to fill. A call that finds the queue idle
 * is sent on its caller's thread, which saves two thread switches. If the reply takes more than a
 * moment, the queue's own thread takes the round trip over.
 */
final class BatchQueue<C extends ScriptCall<?>> {
  /**
   * An idle queue sends a heartbeat this often, so that it reconnects before a request needs it.
   */
  private static final long HEARTBEAT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** How long a caller's thread reads its own reply. After that it must be free to time out. */
  private static final int CALLERS_THREAD_MILLIS = 1;

  /** What a queue needs from its router. */
  interface Owner<C extends ScriptCall<?>> {
    /** Redis did not run the call, or its answer was lost. */
    void failed(C call, RuntimeException failure);

    /** Whether the queue, which is idle, is still needed. */
    boolean isNeeded();

    void ended(BatchQueue<C> queue);
  }

  private final ScriptRunner runner;
  private final Supplier<Batch<C>> batches;
  private final Owner<C> owner;
  private final Thread thread = RemoteStore.newThread("redis", this::run);
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition work = lock.newCondition();
  private List<C> pending = new ArrayList<>();
  private volatile int queued;
  private boolean isClosed;

  /** Whether some thread is using the runner. Only that thread uses the two fields below. */
  private boolean isBusy;

  private @Nullable RoundTrip<C> handedOver;
  private long clockOffset;

  BatchQueue(ScriptRunner runner, Supplier<Batch<C>> batches, Owner<C> owner) {
    this.runner = runner;
    this.batches = batches;
    this.owner = owner;
  }

  BatchQueue<C> start() {
    thread.start();
    return this;
  }

  /** Sends or queues a call; false if the queue is closed. */
  boolean submit(C call) {
    if (call.mayBeLarge()) {
      runner.abortStuckWrite();
    }
    lock.lock();
    try {
      if (isClosed) {
        return false;
      }
      if (isBusy || queued > 0 || !canSendOnCallersThread(call)) {
        if (call.mayBeLarge()) {
          pending.removeIf(waiting -> waiting.answer.isDone()); // Their callers have given up.
        }
        pending.add(call);
        queued = pending.size();
        if (!isBusy) {
          work.signal();
        }
        return true;
      }
      isBusy = true;
    } finally {
      lock.unlock();
    }
    sendOnCallersThread(call);
    return true;
  }

  private boolean canSendOnCallersThread(C call) {
    return call.retries == 0 && !call.mayBeLarge() && runner.isReady() && !isVirtual();
  }

  /** An interrupt of a virtual thread would close the socket that it reads from. */
  private static boolean isVirtual() {
    return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
  }

  private void sendOnCallersThread(C call) {
    RoundTrip<C> unfinished = null;
    try {
      RoundTrip<C> trip = begin(List.of(call));
      if (trip.endsWithin(CALLERS_THREAD_MILLIS)) {
        end(trip).forEach(C::complete);
      } else {
        unfinished = trip;
      }
    } finally {
      release(unfinished);
    }
  }

  private void release(@Nullable RoundTrip<C> unfinished) {
    lock.lock();
    try {
      handedOver = unfinished;
      isBusy = unfinished != null;
      if (isClosed) {
        failHandedOver();
      } else if (isBusy || queued > 0) {
        work.signal();
      }
    } finally {
      lock.unlock();
    }
  }

  private void run() {
    try {
      for (RoundTrip<C> first = next(); first != null; first = next()) {
        for (RoundTrip<C> trip = first; trip != null; ) {
          trip = completeAndSendNext(end(trip));
        }
      }
    } catch (InterruptedException e) {
      // Closed.
    } finally {
      rejectCalls();
      owner.ended(this);
    }
  }

  /** Waits for a round trip that this thread must finish; null when the queue is to close. */
  private @Nullable RoundTrip<C> next() throws InterruptedException {
    lock.lock();
    try {
      long idle = HEARTBEAT_NANOS;
      while (!isClosed && handedOver == null && (isBusy || (queued == 0 && idle > 0))) {
        idle = work.awaitNanos(idle > 0 ? idle : HEARTBEAT_NANOS);
      }
      RoundTrip<C> unfinished = handedOver;
      handedOver = null;
      isClosed |= unfinished == null && queued == 0 && !owner.isNeeded();
      if (unfinished != null || isClosed) {
        return unfinished;
      }
      isBusy = true;
    } finally {
      lock.unlock();
    }
    return begin(takeQueue());
  }

  /**
   * Completes the calls. Waking their callers takes about as long as Redis took to decide, so the
   * next round trip starts meanwhile, once as many calls are queued as are left to complete.
   * Returns that round trip, or null after releasing the runner.
   */
  private @Nullable RoundTrip<C> completeAndSendNext(List<C> decided) {
    RoundTrip<C> next = null;
    for (int left = decided.size(); left > 1; left--) {
      next = next == null && queued >= left ? begin(takeQueue()) : next;
      decided.get(decided.size() - left).complete();
    }
    next = next == null && queued > 0 ? begin(takeQueue()) : next;
    if (next == null) {
      release(null); // first, so that the last caller's next call finds the queue idle
    }
    if (!decided.isEmpty()) {
      decided.get(decided.size() - 1).complete();
    }
    return next;
  }

  private List<C> takeQueue() {
    lock.lock();
    try {
      List<C> calls = pending;
      pending = new ArrayList<>();
      queued = 0;
      return calls;
    } finally {
      lock.unlock();
    }
  }

  private RoundTrip<C> begin(List<C> calls) {
    return new RoundTrip<>(calls, batches, runner, wallMicros() + clockOffset);
  }

  private List<C> end(RoundTrip<C> trip) {
    return trip.end(now -> clockOffset = now - wallMicros(), this::submit, owner::failed);
  }

  private static long wallMicros() {
    return System.currentTimeMillis() * 1000;
  }

  private void rejectCalls() {
    lock.lock();
    try {
      isClosed = true;
      failHandedOver();
      work.signal();
    } finally {
      lock.unlock();
    }
    takeQueue().forEach(call -> call.answer.completeExceptionally(RedisErrors.closed()));
    runner.close();
  }

  /** The queue's thread may have ended, and then nobody would finish that round trip. */
  private void failHandedOver() {
    if (handedOver != null) {
      handedOver.calls().forEach(call -> call.answer.completeExceptionally(RedisErrors.closed()));
      handedOver = null;
    }
  }

  void close() {
    rejectCalls();
    RemoteStore.stopThread(thread);
  }
}
