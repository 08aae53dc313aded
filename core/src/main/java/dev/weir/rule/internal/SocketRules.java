package dev.weir.rule.internal;

import dev.weir.rule.Condition;
import dev.weir.rule.Mode;
import dev.weir.rule.Rule;
import java.util.List;

/** Tells the rules that are about a WebSocket from those that count its handshake. */
public final class SocketRules {
  private SocketRules() {}

  /**
   * Whether a socket must not open under this rule unless Weir sees its messages and its close. The
   * slots of a rule for a whole application are for requests, and a handshake is one of those.
   */
  public static boolean needsConfigurator(Rule rule) {
    if (rule.mode() == Mode.OFF || rule.mode() == Mode.SHADOW) {
      return false;
    }
    List<Condition> match = rule.match() == null ? List.of() : rule.match();
    boolean hasSlots =
        rule.overload().concurrency() != 0 || rule.overload().concurrencyPerClient() != 0;
    return !rule.messages().isEmpty()
        || (hasSlots && match.stream().anyMatch(condition -> !condition.segments().isEmpty()));
  }
}
