package dev.weir.breaker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.observe.internal.Events;
import dev.weir.rule.BreakerSettings;
import dev.weir.store.Time;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class ClosedStateTest {
  @Test
  void theOpeningIsLoggedOutsideTheMonitor() {
    BreakerCall closed =
        new Breaker(
                "rule",
                BreakerSettings.DEFAULTS.withMinimumCalls(1),
                Time.system(),
                new Events(),
                Sender::name)
            .enter(null);
    assertThat(closed).isInstanceOf(ClosedState.class);
    List<Boolean> held = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.weir");
    logger.setFilter(line -> held.add(Thread.holdsLock(((ClosedState) closed).window)));
    try {
      closed.end(CallResult.FAILURE);
    } finally {
      logger.setFilter(null);
    }

    assertThat(held).containsExactly(false);
  }
}
