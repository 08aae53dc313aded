package dev.weir.memory;

import dev.weir.store.Meter;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Drops meters that have run out, a few for each newcomer. Only newcomers make the store grow, so
 * they pay for this; known clients pay nothing, and there is no thread.
 */
final class Sweeper {
  private static final int LIVE_PER_STEP = 4;
  private static final int MOST_PER_STEP = 256;

  /**
   * The least time between passes. A map does not shrink, so even an empty one can be slow to walk.
   */
  private static final long PASS_MICROS = 5_000_000;

  private final Collection<ClientTable> all;
  private final Consumer<ClientTable> onSwept;
  private final ReentrantLock lock = new ReentrantLock();
  private Iterator<ClientTable> tables = Collections.emptyIterator();
  private Iterator<Map.Entry<String, Meter>> entries = Collections.emptyIterator();
  private @Nullable ClientTable table;
  private long passBegan;

  /** {@code onSwept} is given each table once all its meters have been looked at. */
  Sweeper(Collection<ClientTable> all, Consumer<ClientTable> onSwept) {
    this.all = all;
    this.onSwept = onSwept;
  }

  void step(long steady) {
    if (!lock.tryLock()) {
      return;
    }
    try {
      for (int seen = 0, live = 0; seen < MOST_PER_STEP && live < LIVE_PER_STEP; seen++) {
        if (table != null && entries.hasNext()) {
          live += dropIfIdle(table, entries.next(), steady) ? 0 : 1;
        } else if (table != null) {
          onSwept.accept(table);
          table = null;
          entries = Collections.emptyIterator();
        } else if (tables.hasNext()) {
          table = tables.next();
          entries = table.entries();
        } else if (Math.abs(steady - passBegan) >= PASS_MICROS) {
          passBegan = steady;
          tables = all.iterator();
        } else {
          return;
        }
      }
    } finally {
      lock.unlock();
    }
  }

  private static boolean dropIfIdle(
      ClientTable table, Map.Entry<String, Meter> entry, long steady) {
    Meter meter = entry.getValue();
    int version = meter.version();
    return meter.idleAt() <= table.now(steady) && table.remove(entry.getKey(), meter, version) > 0;
  }
}
