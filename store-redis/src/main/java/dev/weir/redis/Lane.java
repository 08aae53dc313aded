package dev.weir.redis;

import dev.weir.shared.Daemons;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The way to one server: a queue, a thread and a connection. All calls that arrive during a round
 * trip go together in the next. There is no timer, so a lone call never waits for company.
 */
final class Lane {
  /**
   * An idle lane is heard from this often, so that a lost connection is mended before it is needed.
   */
  private static final long HEARTBEAT_SECONDS = 1;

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
  private final Condition arrival = lock.newCondition();
  private final Queue<Call> queue = new ArrayDeque<>();
  private boolean isClosed;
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

  /** Queues a call; false if the lane has ended. */
  boolean submit(Call call) {
    lock.lock();
    try {
      if (!isClosed) {
        queue.add(call);
        arrival.signal();
      }
      return !isClosed;
    } finally {
      lock.unlock();
    }
  }

  private void run() {
    try {
      for (List<Call> calls = next(); calls != null; calls = next()) {
        exchange(calls);
      }
    } catch (InterruptedException e) {
      // Closed.
    } finally {
      end();
      owner.ended(this);
    }
  }

  /** All that is queued: nothing after an idle second, and null when the lane is to end. */
  private @Nullable List<Call> next() throws InterruptedException {
    lock.lock();
    try {
      long idle = TimeUnit.SECONDS.toNanos(HEARTBEAT_SECONDS);
      while (queue.isEmpty() && !isClosed && idle > 0) {
        idle = arrival.awaitNanos(idle);
      }
      isClosed |= queue.isEmpty() && !owner.isNeeded();
      if (isClosed) {
        return null;
      }
      List<Call> calls = new ArrayList<>(queue);
      queue.clear();
      return calls;
    } finally {
      lock.unlock();
    }
  }

  private void exchange(List<Call> calls) {
    List<Batch> batches = calls.isEmpty() ? List.of(new Batch()) : batches(calls);
    try {
      long now = wallMicros() + clockOffset;
      List<Link.Run> runs = new ArrayList<>(batches.size());
      for (Batch batch : batches) {
        runs.add(batch.encode(prefix, now));
      }
      List<Object> replies = link.send(runs);
      for (int i = 0; i < batches.size(); i++) {
        deliver(batches.get(i), replies.get(i));
      }
    } catch (RuntimeException e) {
      calls.forEach(call -> owner.failed(call, e));
    }
  }

  /**
   * One for each slot. A call that has been on a detour goes alone, so that it holds up no other.
   */
  private static List<Batch> batches(List<Call> calls) {
    List<Batch> batches = new ArrayList<>(1);
    Map<Integer, Batch> open = new HashMap<>();
    for (Call call : calls) {
      if (call.answer.isDone()) {
        continue; // Its caller has given up.
      }
      Batch batch = call.detours > 0 ? null : open.get(call.slot);
      if (batch == null || !batch.add(call)) {
        batch = new Batch();
        batch.add(call);
        batches.add(batch);
        open.put(call.detours > 0 ? -1 : call.slot, batch);
      }
    }
    return batches;
  }

  private void deliver(Batch batch, Object reply) {
    if (reply instanceof RuntimeException failure) {
      batch.calls().forEach(call -> owner.failed(call, failure));
      return;
    }
    clockOffset = Batch.time((byte[]) reply) - wallMicros();
    if (!batch.answer((byte[]) reply)) {
      batch.calls().forEach(this::submit);
    }
  }

  private static long wallMicros() {
    return System.currentTimeMillis() * 1000;
  }

  private void end() {
    lock.lock();
    try {
      isClosed = true;
      queue.forEach(call -> call.answer.completeExceptionally(Faults.closed()));
      queue.clear();
      arrival.signal();
    } finally {
      lock.unlock();
    }
    link.close();
  }

  void close() {
    end();
    Daemons.stop(thread);
  }
}
