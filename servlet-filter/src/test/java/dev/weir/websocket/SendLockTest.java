package dev.weir.websocket;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(10)
class SendLockTest {
  private final SendLock lock = new SendLock();

  @Test
  void onlyTheLatestWarningWaitsAndItFollowsTheLastSend() {
    lock.begin();
    lock.begin();

    assertThat(lock.offer("old")).isNull();
    assertThat(lock.offer("new")).isNull();
    assertThat(lock.end()).isNull();
    assertThat(lock.end()).isEqualTo("new");
  }

  @Test
  void sendsThatMustNotBlockFollowAWarningInTheirOrder() {
    List<Integer> sent = new ArrayList<>();
    assertThat(lock.offer("slow")).isEqualTo("slow");

    assertThat(lock.beginOrQueue(() -> sent.add(1))).isFalse();
    assertThat(lock.beginOrQueue(() -> sent.add(2))).isFalse();
    assertThat(sent).isEmpty();

    lock.warningSent();
    assertThat(sent).containsExactly(1, 2);
    assertThat(lock.beginOrQueue(() -> sent.add(3))).isTrue();
  }

  @Test
  void aSendThatMayBlockWaitsForAnotherThreadsWarning() throws InterruptedException {
    assertThat(lock.offer("slow")).isEqualTo("slow");
    lock.begin();
    var sender = new Thread(lock::begin);

    sender.start();
    while (sender.isAlive() && sender.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    assertThat(sender.isAlive()).isTrue();

    lock.warningSent();
    sender.join();
  }
}
