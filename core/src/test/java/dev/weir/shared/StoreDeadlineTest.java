package dev.weir.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class StoreDeadlineTest {
  private long now;
  private final StoreDeadline deadline = new StoreDeadline(200, () -> now);

  /**
   * Answers after so much waiting; the process stands still for {@code pause} in the first wait.
   */
  private CompletableFuture<String> answerAfter(long delay, long pause) {
    return new CompletableFuture<>() {
      private long waited;

      @Override
      public String get(long timeout, TimeUnit unit) throws TimeoutException {
        long step = Math.min(timeout, delay - waited);
        now += step + (waited == 0 ? pause : 0);
        waited += step;
        if (waited < delay) {
          throw new TimeoutException();
        }
        return "answer";
      }
    };
  }

  @Test
  void oneDeadlineCoversEveryWait() throws Exception {
    assertThat(deadline.await(answerAfter(120, 0))).isEqualTo("answer");
    assertThatThrownBy(() -> deadline.await(answerAfter(120, 0)))
        .isInstanceOf(TimeoutException.class);
    assertThat(now).isEqualTo(200);
  }

  @Test
  void aPauseOfThisProcessIsNotTheStoresFault() throws Exception {
    assertThat(deadline.await(answerAfter(190, 5000))).isEqualTo("answer");
  }

  @Test
  void anInterruptIsKeptForLater() throws Exception {
    var answer =
        new CompletableFuture<String>().completeOnTimeout("answer", 5, TimeUnit.MILLISECONDS);
    Thread.currentThread().interrupt();
    assertThat(new StoreDeadline(TimeUnit.MINUTES.toNanos(1), System::nanoTime).await(answer))
        .isEqualTo("answer");
    assertThat(Thread.interrupted()).isTrue();
  }
}
