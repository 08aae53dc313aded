package dev.weir.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairQueueTest {
  private final FairQueue queue = new FairQueue(100);

  private long flood() {
    return IntStream.range(0, 1000).filter(i -> queue.addOnce("greedy", "junk" + i, 1)).count();
  }

  private List<String> drain() {
    List<String> sent = new ArrayList<>();
    for (String key; (key = queue.next()) != null; queue.remove(key)) {
      sent.add(key);
    }
    return sent;
  }

  @Test
  void aFloodNeitherKeepsOutNorDelaysAnotherClient() {
    assertThat(flood()).isEqualTo(75);

    assertThat(queue.addOnce("ann", "page", 1)).isTrue();
    assertThat(queue.addOnce("ann", "junk74", 1)).isTrue();

    assertThat(drain()).startsWith("junk0", "page", "junk1", "junk74").hasSize(76);
    assertThat(flood()).isEqualTo(75);
  }

  @Test
  void aKeyThatManyAddTakesLittleRoom() {
    assertThat(IntStream.range(0, 1000)).allMatch(i -> queue.addOnce("client" + i, "page", 1));

    assertThat(flood()).isGreaterThan(70);
  }
}
