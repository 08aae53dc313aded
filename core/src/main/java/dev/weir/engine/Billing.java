package dev.weir.engine;

import dev.weir.observe.Notice;
import dev.weir.rate.Keys;
import dev.weir.rule.Caller;
import dev.weir.rule.Condition;
import dev.weir.rule.Limit;
import dev.weir.rule.Rule;
import dev.weir.rule.Source;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Whom a rule counts, and at what cost. */
final class Billing {
  private final Rule rule;
  private final Source[] by;
  private final UnaryOperator<String> disguise;

  /** Set where all callers are one, or where the rule keeps nothing for each. */
  private final @Nullable String everyone;

  private final Notice missingSource = new Notice();
  private final Notice badCost = new Notice();

  Billing(Rule rule, UnaryOperator<String> disguise) {
    this.rule = rule;
    this.by = rule.by().toArray(Source[]::new);
    this.disguise = disguise;
    this.everyone =
        by[0] == Source.global() || !rule.isByClient() ? disguise.apply(Source.EVERYONE) : null;
  }

  String client(String key) {
    return everyone != null ? everyone : disguise.apply(Keys.of(key));
  }

  /** The client of a request that {@code matched} holds for. */
  String client(Caller caller, Condition matched) {
    if (caller.isPreflight() && rule.isByClient()) {
      return disguise.apply(Keys.preflight(key(caller, matched)));
    }
    return everyone != null ? everyone : disguise.apply(key(caller, matched));
  }

  private String key(Caller caller, Condition matched) {
    String key = key(by[0], caller, matched);
    for (int i = 1; i < by.length; i++) {
      key = Keys.join(key, key(by[i], caller, matched));
    }
    return key;
  }

  private String key(Source source, Caller caller, Condition matched) {
    String value = source.key(caller, matched);
    if (value != null) {
      return Keys.of(value);
    }
    if (!missingSource.isGiven() && !caller.isPreflight()) { // which never has credentials
      missingSource.once(
          () ->
              rule.title()
                  + " met a request without the "
                  + source.kind()
                  + " that it counts by, and counts such requests by their address.");
    }
    return Keys.standIn(caller.client());
  }

  long cost(Caller caller) {
    String attribute = rule.costAttribute();
    if ((attribute == null && rule.cost() == 1) || caller.isPreflight()) {
      return 1;
    }
    if (attribute == null) {
      return rule.cost();
    }
    Object value = caller.request().attribute(attribute);
    double cost = value instanceof Number number ? number.doubleValue() : parseCost(value);
    if (cost >= 0) {
      return (long) Math.min(Math.ceil(cost), (double) (Limit.MAX_COUNT + 1));
    }
    badCost.once(
        () ->
            rule.title()
                + " met a request without a number of 0 or more in its cost attribute, and charges such requests 1.");
    return 1;
  }

  private static double parseCost(@Nullable Object value) {
    return value instanceof String text && text.matches("\\s*+\\d++(\\.\\d++)?\\s*+")
        ? Double.parseDouble(text)
        : Double.NaN;
  }
}
