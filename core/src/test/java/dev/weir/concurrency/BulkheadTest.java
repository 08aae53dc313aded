package dev.weir.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.store.Time;
import dev.weir.testing.Threads;
import dev.weir.wait.Waiters;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BulkheadTest {
  /** Slots are held for as long as waiters wait, so grants race with deadlines and interrupts. */
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void underStressNoSlotIsLostOrGivenTwice(int size) {
    var waiting = new Waiters(Time.system());
    Bulkhead bulkhead = new Bulkhead(size, waiting);
    var inside = new AtomicInteger();
    var served = new AtomicInteger();
    Threads.together(
        8,
        thread -> {
          for (int i = 0; i < 2000; i++) {
            if (i % 50 == thread) {
              Thread.currentThread().interrupt();
            }
            boolean hasSlot =
                i % 4 == 0 ? bulkhead.tryEnter() : bulkhead.enter(waiting.now() + 50, () -> false);
            Thread.interrupted();
            if (hasSlot) {
              assertThat(inside.incrementAndGet()).isLessThanOrEqualTo(size);
              served.incrementAndGet();
              LockSupport.parkNanos(50_000);
              inside.decrementAndGet();
              bulkhead.leave();
            }
          }
        });
    assertThat(served.get()).isBetween(size, 8 * 2000 - 1);
    for (int i = 0; i <= size; i++) {
      assertThat(bulkhead.tryEnter()).isEqualTo(i < size);
    }
  }
}
