package dev.weir.it.clock;

import org.junit.jupiter.api.Nested;

/** What holds for every front end, on a store that reads the application's clock. */
public abstract class FakeClockSuite {
  @Nested
  class Algorithms extends AlgorithmsSpec {}

  @Nested
  class Waits extends WaitsSpec {}

  @Nested
  class Deadlines extends DeadlinesSpec {}
}
