package dev.weir.breaker;

import dev.weir.observe.Event;
import dev.weir.observe.internal.Events;
import dev.weir.spi.ThrottledLog;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Tells listeners and the log when one of a rule's breakers goes from one state to another. */
final class ChangeReports {
  private final String rule;
  private final Events events;
  private final ThrottledLog openedForAll = new ThrottledLog();
  private final ThrottledLog openedForClient = new ThrottledLog();

  ChangeReports(String rule, Events events) {
    this.rule = rule;
    this.events = events;
  }

  BiConsumer<BreakerState, BreakerState> ofRule() {
    return (from, to) -> report(from, to, null);
  }

  BiConsumer<BreakerState, BreakerState> ofClient(String label) {
    return (from, to) -> report(from, to, label);
  }

  private void report(BreakerState from, BreakerState to, @Nullable String client) {
    if (!from.label().equals(to.label())) {
      events.publish(Event.Kind.BREAKER, rule, client, to.label());
    }
    if (from instanceof ClosedState && to instanceof OpenState) {
      String whom = client == null ? "" : " for the client " + client;
      (client == null ? openedForAll : openedForClient)
          .sampled(
              count ->
                  "The breaker of Weir's rule \"%s\" has opened%s (%s times so far)."
                      .formatted(rule, whom, count));
    }
  }
}
