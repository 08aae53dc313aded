package dev.weir.websocket;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(10)
class TurnsTest {
  private final Turns turns = new Turns();

  @Test
  void onlyTheLatestWarningWaitsAndItFollowsTheLastSend() {
    turns.begin();
    turns.begin();

    assertThat(turns.offer("old")).isNull();
    assertThat(turns.offer("new")).isNull();
    assertThat(turns.end()).isNull();
    assertThat(turns.end()).isEqualTo("new");
  }

  @Test
  void sendsThatMustNotBlockFollowAWarningInTheirOrder() {
    List<Integer> sent = new ArrayList<>();
    assertThat(turns.offer("slow")).isEqualTo("slow");

    assertThat(turns.beginOrHold(() -> sent.add(1))).isFalse();
    assertThat(turns.beginOrHold(() -> sent.add(2))).isFalse();
    assertThat(sent).isEmpty();

    turns.warned();
    assertThat(sent).containsExactly(1, 2);
    assertThat(turns.beginOrHold(() -> sent.add(3))).isTrue();
  }

  @Test
  void aSendThatMayBlockWaitsForAnotherThreadsWarning() throws InterruptedException {
    assertThat(turns.offer("slow")).isEqualTo("slow");
    turns.begin();
    var sender = new Thread(turns::begin);

    sender.start();
    while (sender.isAlive() && sender.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    assertThat(sender.isAlive()).isTrue();

    turns.warned();
    sender.join();
  }
}
