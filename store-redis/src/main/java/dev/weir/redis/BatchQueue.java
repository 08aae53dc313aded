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
 * The way to one server: a queue, a thread and a link. All calls that arrive during a round trip go
 * together in the next. There is no timer, so a lone call never waits for company; it does not even
 * change threads, unless Redis keeps it waiting.
 */
final class BatchQueue<C extends ScriptCall<?>> {
  /**
   * An idle lane is heard from this often, so that a lost connection is mended before it is needed.
   */
  private static final long HEARTBEAT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Beyond this, a change of threads is no cost, and the caller must be free to give up. */
  private static final int OWN_THREAD_MILLIS = 1;

  /** What a lane asks of its router. */
  interface Owner<C extends ScriptCall<?>> {
    /** Redis did not run the call, or its answer was lost. */
    void failed(C call, RuntimeException failure);

    /** Whether the lane, which is idle, is still needed. */
    boolean isNeeded();

    void ended(BatchQueue<C> lane);
  }

  private final ScriptRunner link;
  private final Supplier<Batch<C>> batches;
  private final Owner<C> owner;
  private final Thread thread = RemoteStore.newThread("redis", this::run);
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition work = lock.newCondition();
  private List<C> queue = new ArrayList<>();
  private volatile int queued;
  private boolean isClosed;

  /** Whether some thread has the link. The two fields below are that thread's. */
  private boolean isBusy;

  private @Nullable RoundTrip<C> handedOver;
  private long clockOffset;

  BatchQueue(ScriptRunner link, Supplier<Batch<C>> batches, Owner<C> owner) {
    this.link = link;
    this.batches = batches;
    this.owner = owner;
  }

  BatchQueue<C> start() {
    thread.start();
    return this;
  }

  /** Sends or queues a call; false if the lane has ended. */
  boolean submit(C call) {
    if (call.isBulky()) {
      link.endIfStuck();
    }
    lock.lock();
    try {
      if (isClosed) {
        return false;
      }
      if (isBusy || queued > 0 || !mayTravelAlone(call)) {
        if (call.isBulky()) {
          queue.removeIf(waiting -> waiting.answer.isDone()); // Their callers have given up.
        }
        queue.add(call);
        queued = queue.size();
        if (!isBusy) {
          work.signal();
        }
        return true;
      }
      isBusy = true;
    } finally {
      lock.unlock();
    }
    travelAlone(call);
    return true;
  }

  private boolean mayTravelAlone(C call) {
    return call.detours == 0 && !call.isBulky() && link.isReady() && !isVirtual();
  }

  /** An interrupt of a virtual thread would close the socket that it reads from. */
  private static boolean isVirtual() {
    return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
  }

  private void travelAlone(C call) {
    RoundTrip<C> unfinished = null;
    try {
      RoundTrip<C> trip = begin(List.of(call));
      if (trip.endsWithin(OWN_THREAD_MILLIS)) {
        end(trip).forEach(C::wake);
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
      if (isBusy || queued > 0) {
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
          trip = wake(end(trip));
        }
      }
    } catch (InterruptedException e) {
      // Closed.
    } finally {
      shut();
      owner.ended(this);
    }
  }

  /** Waits for a trip to see to; null when the lane is to end. */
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
   * Waking callers takes as long as Redis took to decide for them, so the next trip leaves as soon
   * as it is as large as what is left to wake. Returns that trip, or null with the link let go.
   */
  private @Nullable RoundTrip<C> wake(List<C> decided) {
    RoundTrip<C> next = null;
    for (int left = decided.size(); left > 1; left--) {
      next = next == null && queued >= left ? begin(takeQueue()) : next;
      decided.get(decided.size() - left).wake();
    }
    next = next == null && queued > 0 ? begin(takeQueue()) : next;
    if (next == null) {
      release(null); // before the last wakes, whose next call may then go alone
    }
    if (!decided.isEmpty()) {
      decided.get(decided.size() - 1).wake();
    }
    return next;
  }

  private List<C> takeQueue() {
    lock.lock();
    try {
      List<C> calls = queue;
      queue = new ArrayList<>();
      queued = 0;
      return calls;
    } finally {
      lock.unlock();
    }
  }

  private RoundTrip<C> begin(List<C> calls) {
    return new RoundTrip<>(calls, batches, link, wallMicros() + clockOffset);
  }

  private List<C> end(RoundTrip<C> trip) {
    return trip.end(now -> clockOffset = now - wallMicros(), this::submit, owner::failed);
  }

  private static long wallMicros() {
    return System.currentTimeMillis() * 1000;
  }

  private void shut() {
    lock.lock();
    try {
      isClosed = true;
      work.signal();
    } finally {
      lock.unlock();
    }
    takeQueue().forEach(call -> call.answer.completeExceptionally(RedisErrors.closed()));
    link.close();
  }

  void close() {
    shut();
    RemoteStore.stopThread(thread);
  }
}
