package dev.weir.redis;

import dev.weir.shared.Daemons;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The way to one server: a queue, a thread and a link. All calls that arrive during a round trip go
 * together in the next. There is no timer, so a lone call never waits for company; it does not even
 * change threads, unless Redis keeps it waiting.
 */
final class Lane {
  /**
   * An idle lane is heard from this often, so that a lost connection is mended before it is needed.
   */
  private static final long HEARTBEAT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Beyond this, a change of threads is no cost, and the caller must be free to give up. */
  private static final int OWN_THREAD_MILLIS = 1;

  /** What a lane asks of its store. */
  interface Owner {
    /** Redis did not run the call, or its answer was lost. */
    void failed(Call call, RuntimeException failure);

    /** Whether the lane, which is idle, is still needed. */
    boolean isNeeded();

    void ended(Lane lane);
  }

  private final Link link;
  private final String prefix;
  private final Owner owner;
  private final Thread thread = Daemons.create("redis", this::run);
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition work = lock.newCondition();
  private List<Call> queue = new ArrayList<>();
  private volatile int queued;
  private boolean isClosed;

  /** Whether some thread has the link. The two fields below are that thread's. */
  private boolean isBusy;

  private @Nullable Trip handedOver;
  private long clockOffset;

  Lane(Link link, String prefix, Owner owner) {
    this.link = link;
    this.prefix = prefix;
    this.owner = owner;
  }

  Lane start() {
    thread.start();
    return this;
  }

  /** Sends or queues a call; false if the lane has ended. */
  boolean submit(Call call) {
    lock.lock();
    try {
      if (isClosed) {
        return false;
      }
      if (isBusy || queued > 0 || call.detours > 0 || !link.isReady() || isVirtual()) {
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

  /** An interrupt of a virtual thread would close the socket that it reads from. */
  private static boolean isVirtual() {
    return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
  }

  private void travelAlone(Call call) {
    Trip unfinished = null;
    try {
      Trip trip = begin(List.of(call));
      if (trip.endsWithin(OWN_THREAD_MILLIS)) {
        end(trip).forEach(Call::wake);
      } else {
        unfinished = trip;
      }
    } finally {
      release(unfinished);
    }
  }

  private void release(@Nullable Trip unfinished) {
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
      for (Trip first = next(); first != null; first = next()) {
        for (Trip trip = first; trip != null; ) {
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
  private @Nullable Trip next() throws InterruptedException {
    lock.lock();
    try {
      long idle = HEARTBEAT_NANOS;
      while (!isClosed && handedOver == null && (isBusy || (queued == 0 && idle > 0))) {
        idle = work.awaitNanos(idle > 0 ? idle : HEARTBEAT_NANOS);
      }
      Trip unfinished = handedOver;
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
  private @Nullable Trip wake(List<Call> decided) {
    Trip next = null;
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

  private List<Call> takeQueue() {
    lock.lock();
    try {
      List<Call> calls = queue;
      queue = new ArrayList<>();
      queued = 0;
      return calls;
    } finally {
      lock.unlock();
    }
  }

  private Trip begin(List<Call> calls) {
    return new Trip(calls, link, prefix, wallMicros() + clockOffset);
  }

  private List<Call> end(Trip trip) {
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
    takeQueue().forEach(call -> call.answer.completeExceptionally(Faults.closed()));
    link.close();
  }

  void close() {
    shut();
    Daemons.stop(thread);
  }
}
