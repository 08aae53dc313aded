package dev.weir.wait;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.store.Time;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ParkedThreadTest {
  private static final long HOUR_MICROS = 3_600_000_000L;

  private final Waiters waiting = new Waiters(Time.system());
  private final ClassLoader shop = new ClassLoader() {};
  private final List<String> refused = new CopyOnWriteArrayList<>();

  @AfterEach
  void close() {
    waiting.close();
  }

  @Test
  void onlyTheStoppingApplicationsWaitersAreRefusedAndTheyHaveAnsweredByThen() {
    waitIn(shop, () -> refused.add("shop"));
    Thread blog = waitIn(new ClassLoader() {}, () -> refused.add("blog"));
    waitIn(ClassLoader.getSystemClassLoader(), () -> refused.add("plain"));

    ParkedThread.dismiss(ClassLoader.getSystemClassLoader());
    ParkedThread.dismiss(shop);

    assertThat(refused).containsExactly("shop");
    assertThat(blog.isAlive()).isTrue();
    assertThat(waiting.isClosed()).isFalse();
  }

  @Test
  void aThreadThatNeverAnswersDoesNotHoldUpTheStopForEver() {
    var hang = new Semaphore(0);
    Thread stuck = waitIn(shop, hang::acquireUninterruptibly);

    ParkedThread.dismiss(shop);

    assertThat(stuck.isAlive()).isTrue();
    hang.release();
  }

  private Thread waitIn(ClassLoader application, Runnable onRefusal) {
    var thread =
        new Thread(
            () -> {
              if (!waiting.sleep(HOUR_MICROS)) {
                onRefusal.run();
              }
            });
    thread.setContextClassLoader(application);
    thread.start();
    until("it waits", () -> thread.getState() == Thread.State.TIMED_WAITING);
    return thread;
  }

  @Test
  void anUndeployEndsTheWaitOfAThreadThatHasItsPlaceAndHasYetToPark() throws Exception {
    waiting.allow(1);
    var hasPlace = new CountDownLatch(1);
    var waiter =
        new Thread(
            () -> {
              try (Place place = new WaitQueue(waiting).enter("a", "a", 1)) {
                hasPlace.countDown();
                LockSupport.park(); // until the undeploy has begun
                waiting.await(place::isLost, waiting.now() + HOUR_MICROS);
              }
            });
    waiter.setContextClassLoader(shop);
    waiter.setDaemon(true);
    waiter.start();
    hasPlace.await();

    ParkedThread.dismiss(shop);

    waiter.join(10_000);
    assertThat(waiter.isAlive()).isFalse();
  }
}
