package dev.weir.engine;

import dev.weir.rule.Condition;
import java.util.List;

/** What the code that will answer a request says of the rules, as with annotations. */
public final class Handler {
  /** Says nothing: the rules that match apply. */
  public static final Handler PLAIN = new Handler(Condition.always(), List.of());

  /** No rule applies. */
  public static final Handler LIFTED = new Handler(Condition.always(), List.of());

  final Condition route;
  final List<String> rules;

  private Handler(Condition route, List<String> rules) {
    this.route = route;
    this.rules = rules;
  }

  /** These rules apply, beside those that match. The source {@code route} gives the name. */
  public static Handler of(String name, List<String> rules) {
    return new Handler(Condition.handler(name), List.copyOf(rules));
  }

  public boolean isPlain() {
    return this == PLAIN;
  }
}
