package dev.weir.concurrency;

import dev.weir.wait.Waiters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * The memory and the threads that an application spends on the bodies which its rules read. Each is
 * bounded, and no client gets more than its share.
 *
 * <p>A request needs three things in turn: memory for its body until it ends, a place among the
 * uploads while it waits for the client, and memory for the copies that a search makes. The last is
 * apart from the first, or bodies that fill the memory could never be searched.
 *
 * <p>A request that finds no room may wait for it, in order of arrival, and those that wait are
 * bounded too. A client whose own uploads are in the way waits only as long as they keep ending.
 */
public final class BodyBudget {
  /** How long an upload may take before it counts as slow. */
  public static final long PROMPT_MICROS = 1_000_000;

  /** With the requests that wait for room, 144 of a container's 200 threads; 108 for one client. */
  private static final int LEAST_UPLOADS = 64;

  /** A body is in memory twice while it is read, or once the container has parsed its form. */
  private static final int COPIES_HELD = 2;

  /** A text takes up to two bytes a character, and a parser and the key make copies of it. */
  private static final int COPIES_SEARCHED = 12;

  /** Searches wait for no client, so the processors bound how many small ones there are. */
  private static final int UNCOUNTED_SEARCH_BYTES = 8 << 10;

  private final Waiters waiters;
  private final SharedRoom buffers;
  private final SharedRoom searches;
  private final SharedRoom uploads = new SharedRoom(this::mostUploads);
  private final SharedRoom threads = new SharedRoom(() -> mostUploads() * 9 / 4);
  private final List<Claim> queue = new ArrayList<>();

  /** For each client with uploads, when one of them last began or ended. */
  private final Map<String, Long> lastProgress = new HashMap<>();

  private volatile int maxWaiting;

  /** Uses a quarter of the heap. */
  public BodyBudget(long heapBytes, Waiters waiters) {
    this.waiters = waiters;
    this.buffers = new SharedRoom(() -> heapBytes / 6);
    this.searches = new SharedRoom(() -> heapBytes / 12);
  }

  /** Takes {@code max-waiting}, which is raised where the container has more threads. */
  public void allow(int maxWaiting) {
    this.maxWaiting = maxWaiting;
  }

  private long mostUploads() {
    return Math.max(LEAST_UPLOADS, maxWaiting);
  }

  /** For the memory that a body is kept in. Its amount is given by {@link #toHold}. */
  public Claim buffer(String client) {
    return new Claim(client, List.of(buffers));
  }

  public long toHold(long bodyBytes) {
    return buffers.capped(COPIES_HELD * bodyBytes);
  }

  /** For the memory of a search. Its amount is given by {@link #toSearch}. */
  public Claim search(String client) {
    return new Claim(client, List.of(searches));
  }

  public long toSearch(long bodyBytes) {
    return bodyBytes <= UNCOUNTED_SEARCH_BYTES ? 0 : searches.capped(COPIES_SEARCHED * bodyBytes);
  }

  /** For a place among all uploads, and among those of each of these rules. Its amount is 1. */
  public Claim upload(String client, List<SharedRoom> ofRules) {
    List<SharedRoom> all = new ArrayList<>(ofRules);
    all.add(uploads);
    all.add(threads);
    return new Claim(client, all);
  }

  private void handOver() {
    for (int i = 0; i < queue.size() && !waiters.isClosed(); i++) {
      Claim next = queue.get(i);
      threads.shares.giveBack(next.client, 1); // An upload is not to count its thread twice.
      if (next.take(next.wanted)) {
        queue.remove(i--);
        LockSupport.unpark(next.waiter);
      } else {
        threads.shares.take(next.client, 1);
      }
    }
  }

  /** What one request has of one kind of room. One thread asks for it, and any may close it. */
  public final class Claim {
    private final String client;
    private final List<SharedRoom> rooms;
    private volatile long amount;
    private long wanted;
    private Thread waiter = Thread.currentThread();
    private volatile boolean isClosed;

    private Claim(String client, List<SharedRoom> rooms) {
      this.client = client;
      this.rooms = rooms;
    }

    public long amount() {
      return amount;
    }

    /** Changes the amount, unless that takes more than the client may have now. */
    public boolean trySet(long total) {
      if (total == amount) {
        return true;
      }
      synchronized (BodyBudget.this) {
        boolean isLess = total < amount;
        boolean isSet = take(total);
        if (isLess) {
          handOver();
        }
        return isSet;
      }
    }

    /** The same, with a wait of at most so long. */
    public boolean await(long total, long micros) {
      synchronized (BodyBudget.this) {
        if (take(total)) {
          return true;
        }
        if (micros <= 0 || !threads.mayTake(client, 1)) {
          return false;
        }
        threads.shares.take(client, 1);
        wanted = total;
        waiter = Thread.currentThread();
        queue.add(this);
      }
      try {
        long deadline = waiters.now() + micros;
        waiters.await(() -> amount == total || isClosed, () -> Math.min(deadline, stallsAt()));
      } finally {
        synchronized (BodyBudget.this) {
          if (queue.remove(this)) {
            threads.shares.giveBack(client, 1);
            handOver();
          }
        }
      }
      return amount == total || isClosed;
    }

    /** Gives all back. The request has ended, so whatever it asks afterwards is not counted. */
    public void close() {
      synchronized (BodyBudget.this) {
        trySet(0);
        isClosed = true;
      }
    }

    /**
     * When the client's own uploads, if they are in the way, will have stood still for too long.
     */
    private long stallsAt() {
      synchronized (BodyBudget.this) {
        Long last = lastProgress.get(client);
        for (SharedRoom room : rooms) {
          if (last != null
              && room != searches
              && room != threads
              && room.shares.heldBy(client) > amount
              && !room.mayTake(client, wanted - amount)) {
            return last + PROMPT_MICROS;
          }
        }
        return Long.MAX_VALUE;
      }
    }

    private boolean take(long total) {
      if (isClosed) {
        return true;
      }
      long more = total - amount;
      for (SharedRoom room : rooms) {
        if (more > 0 && !room.mayTake(client, more)) {
          return false;
        }
      }
      rooms.forEach(room -> room.shares.take(client, more));
      amount = total;
      if (uploads.shares.heldBy(client) == 0) {
        lastProgress.remove(client);
      } else if (rooms.contains(uploads)) {
        lastProgress.put(client, waiters.now());
      }
      return true;
    }
  }
}
