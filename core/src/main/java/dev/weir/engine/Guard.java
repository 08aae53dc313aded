package dev.weir.engine;

import dev.weir.fallback.Fallback;
import dev.weir.observe.Notice;
import dev.weir.rate.Keys;
import dev.weir.rate.Rate;
import dev.weir.rule.Caller;
import dev.weir.rule.Condition;
import dev.weir.rule.Limit;
import dev.weir.rule.Mode;
import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import dev.weir.rule.Source;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A rule at work: it knows whom to count, at what cost, and what to answer. */
public final class Guard {
  /** Nobody knows when a degraded rule is switched back, so this is a guess. */
  public static final Duration DEGRADED_WAIT = Duration.ofSeconds(30);

  private final Rule rule;
  private final Rate rate;
  private final Fallback fallback;
  private final Store store;
  private final UnaryOperator<String> disguise;
  private final boolean isGlobal;
  private final Notice missingSource = new Notice();
  private final Notice badCost = new Notice();
  private final Notice shadowed = new Notice();

  Guard(Rule rule, Settings settings, Store store, UnaryOperator<String> disguise) {
    this.rule = rule;
    this.rate = new Rate(rule, settings);
    this.fallback = new Fallback(rule);
    this.store = store;
    this.disguise = disguise;
    this.isGlobal = rule.by().contains(Source.global());
  }

  public Rule rule() {
    return rule;
  }

  Rate rate() {
    return rate;
  }

  Fallback fallback() {
    return fallback;
  }

  /** The charges for a Java caller's key. */
  public Charge[] charges(String key, long cost) {
    return rate.charges(client(key), cost);
  }

  /** What the store counts a Java caller's key under. */
  public String client(String key) {
    return disguise.apply(isGlobal ? Source.EVERYONE : Keys.of(key));
  }

  /** The rule's counter, if charging that one is all there is to a decision. */
  public @Nullable Counter onlyCounter() {
    return rule.mode() == Mode.ENFORCE && rate.counters().size() == 1
        ? rate.counters().get(0)
        : null;
  }

  public Store store() {
    return store;
  }

  /** The charges for a request that {@code matched} holds for. */
  Charge[] charges(Caller caller, Condition matched) {
    boolean isPreflight = caller.isPreflight();
    List<Source> by = rule.by();
    String key = key(by.get(0), caller, matched, isPreflight);
    for (int i = 1; i < by.size(); i++) {
      key = Keys.join(key, key(by.get(i), caller, matched, isPreflight));
    }
    return isPreflight
        ? rate.charges(disguise.apply(Keys.preflight(key)), 1)
        : rate.charges(disguise.apply(key), cost(caller));
  }

  private String key(Source source, Caller caller, Condition matched, boolean isPreflight) {
    String value = source.key(caller, matched);
    if (value != null) {
      return Keys.of(value);
    }
    if (!isPreflight) { // which never has credentials
      missingSource.once(
          () ->
              this
                  + " met a request without the "
                  + source.kind()
                  + " that it counts by, and counts such requests by their address.");
    }
    return Keys.standIn(caller.client());
  }

  private long cost(Caller caller) {
    String attribute = rule.costAttribute();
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
            this
                + " met a request without a number of 0 or more in its cost attribute, and charges such requests 1.");
    return 1;
  }

  private static double parseCost(@Nullable Object value) {
    return value instanceof String text && text.matches("\\s*+\\d++(\\.\\d++)?\\s*+")
        ? Double.parseDouble(text)
        : Double.NaN;
  }

  /** Charges this rule alone, and says whether the caller may go on. */
  public boolean take(Charge[] charges) {
    if (store.charge(charges)) {
      return true;
    }
    if (rule.mode() != Mode.SHADOW) {
      return false;
    }
    shadowed.sampled(
        count -> this + " is in shadow mode, and would have refused " + count + " so far.");
    return true;
  }

  @Override
  public String toString() {
    return "Weir's rule \"" + rule.name() + '"';
  }
}
