package dev.weir.engine;

import dev.weir.rule.Condition;
import java.util.List;

/** What the code that will answer a request says of the rules, as with annotations. */
public final class EndpointRules {
  /** Says nothing: the rules that match apply. */
  public static final EndpointRules PLAIN = new EndpointRules(Condition.always(), List.of());

  /** No rule applies. */
  public static final EndpointRules LIFTED = new EndpointRules(Condition.always(), List.of());

  final Condition route;
  final List<String> rules;

  private EndpointRules(Condition route, List<String> rules) {
    this.route = route;
    this.rules = rules;
  }

  /** These rules apply, beside those that match. The source {@code route} gives the name. */
  public static EndpointRules of(String name, List<String> rules) {
    return new EndpointRules(Condition.handler(name), List.copyOf(rules));
  }

  public boolean isPlain() {
    return this == PLAIN;
  }
}
