package dev.weir.share;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BoundedMapTest {
  private final BoundedMap<Integer> map = new BoundedMap<>(100);

  private long kept(String prefix, String client) {
    IntStream.range(0, 200).forEach(i -> map.put(prefix + i, i, client));
    return IntStream.range(0, 200).filter(i -> map.get(prefix + i) != null).count();
  }

  @Test
  void oneClientFillsOnlyItsShare() {
    assertThat(kept("a", "ann")).isEqualTo(75);
    assertThat(kept("b", null)).isEqualTo(25);
    assertThat(kept("c", "bob")).isZero();
  }

  @Test
  void whatIsRemovedGivesTheShareBack() {
    kept("a", "ann");
    map.removeIf(value -> value < 10);

    assertThat(kept("b", "ann")).isEqualTo(10);
  }
}
