package dev.weir.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Backend;
import dev.weir.testing.Backend.Times;
import dev.weir.testing.Simulation;
import dev.weir.testing.Simulation.Outcome;
import dev.weir.testing.Story;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AutoTest {
  private static final List<Backend> BACKENDS =
      List.of(
          new Backend(4, 50, Times.CONSTANT),
          new Backend(12, 2000, Times.EXPONENTIAL),
          new Backend(24, 20, Times.HEAVY),
          new Backend(40, 200, Times.CONSTANT));

  @ParameterizedTest
  @EnumSource
  void keepsThePoolBusyAndItsQueueShortAndRefusesLittleBelowCapacity(Story story) {
    for (Backend backend : BACKENDS) {
      Outcome outcome = Simulation.run(story, backend, 1, Simulation::auto);
      assertThat(outcome.goodput()).as("%s", backend).isGreaterThan(story.isFlood() ? 0.9 : 0.99);
      if (story.isFlood()) {
        assertThat(outcome.slowdown())
            .as("%s", backend)
            .isLessThan(story == Story.MILD_FLOOD ? 4 : 3);
      }
    }
  }
}
