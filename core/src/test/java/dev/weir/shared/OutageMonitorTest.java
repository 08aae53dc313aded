package dev.weir.shared;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.store.StoreException;
import dev.weir.testing.Logs;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Callers' threads report in any order, long after their calls were sent. */
class OutageMonitorTest {
  private final StoreException lost = new StoreException("lost");
  private final Logs logs = new Logs();
  private final Set<String> served = ConcurrentHashMap.newKeySet();
  private final OutageMonitor outages = new OutageMonitor(served::contains);

  @AfterEach
  void close() {
    outages.close(logs::close);
  }

  @Test
  void aFailureAmongAnswersIsAMissAndNoOutage() {
    long sent = now();
    outages.answered("a", now());
    outages.failed("a", "ann", sent, lost);
    outages.answered("a", now());

    assertThat(outages.isDown("a")).isFalse();
    assertThat(logs.lines()).singleElement().asString().contains("missed calls", "lost");
  }

  @Test
  void theFirstFailureOfAnOutageIsNotLoggedAsAMiss() {
    long sent = now();
    outages.answered("a", sent);
    outages.failed("a", "ann", sent, lost);
    outages.answered("a", sent);
    outages.answered("b", now());
    outages.failed("a", "ann", now(), lost);

    assertThat(logs.lines()).singleElement().asString().contains("is down");
  }

  @Test
  void aCallFromBeforeTheRecoveryBeginsNoSecondOutage() {
    long sent = now();
    outages.failed("a", "ann", sent, lost);
    served.add("ann");
    until("it is back", () -> logs.lines().size() == 2);

    outages.failed("a", "bob", sent, lost);

    assertThat(outages.isDown("a")).isFalse();
    assertThat(logs.lines()).hasSize(2);
  }

  @Test
  void serversComeBackOneByOneWithinOneOutage() {
    outages.failed("a", "ann", now(), lost);
    outages.failed("b", "bob", now(), lost);

    served.add("ann");
    until("a is back", () -> !outages.isDown("a"));
    assertThat(outages.isDown("b")).isTrue();
    assertThat(logs.lines()).hasSize(1);

    served.add("bob");
    until("the end is logged", () -> logs.lines().size() == 2);
  }

  @Test
  void aListenerHearsOfEachOutageInOrderEvenIfItComesLateOrThrows() {
    List<Boolean> heard = new CopyOnWriteArrayList<>();
    outages.failed("a", "ann", now(), lost);
    outages.setListener(
        isDown -> {
          heard.add(isDown);
          if (heard.size() == 2) {
            outages.failed("b", "ann", now(), lost);
          }
          throw new IllegalStateException();
        });
    until("it has heard of the first", () -> !heard.isEmpty());

    served.add("ann");

    until("both are over", () -> heard.size() == 4);
    assertThat(heard).containsExactly(true, false, true, false);
    assertThat(outages.isAnyDown()).isFalse();
  }

  /** A time that is later than any read before, and earlier than any read after. */
  private static long now() {
    long before = System.nanoTime();
    long now = before;
    while (now == before) {
      now = System.nanoTime();
    }
    while (System.nanoTime() == now) {
      Thread.onSpinWait();
    }
    return now;
  }

  @Test
  void outagesInQuickSuccessionAreAllAnnouncedButNotAllLogged() {
    var ends = new AtomicInteger();
    outages.setListener(isDown -> ends.addAndGet(isDown ? 0 : 1));
    served.add("ann");

    for (int i = 1; i <= 7; i++) {
      int expected = i;
      outages.failed("a", "ann", now(), lost);
      until("it is back", () -> ends.get() == expected);
    }

    assertThat(logs.lines()).hasSize(12).last().asString().contains("is back");
  }
}
