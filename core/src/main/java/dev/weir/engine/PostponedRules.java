package dev.weir.engine;

import dev.weir.body.BadBodyException;
import dev.weir.engine.BodyReading.Bounds;
import dev.weir.http.Request;
import dev.weir.rule.Mode;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.CompiledCondition;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rules whose method and path fit a request, but that cannot be decided yet. Some wait until
 * the caller is known. Others read the body, and wait until the others that are due have admitted
 * the request, so that limits bound who has a body read.
 */
final class PostponedRules {
  private record Item(RuleMatcher.Entry entry, Caller caller, @Nullable CompiledCondition named) {}

  private final List<Item> items = new ArrayList<>(2);

  /**
   * The first so many items have been due. They stay, in case an exception undoes their decision.
   */
  private int done;

  private @Nullable BodyReading reading;

  void add(RuleMatcher.Entry entry, Caller caller, @Nullable CompiledCondition named) {
    caller.path(); // A forward may change it.
    items.add(new Item(entry, caller, named));
  }

  boolean isEmpty() {
    return done == items.size();
  }

  private List<Item> left() {
    return items.subList(done, items.size());
  }

  List<String> names() {
    return left().stream().map(item -> item.entry.compiled().rule().name()).distinct().toList();
  }

  /** For an endpoint to which no rule applies. A filter's own rules still do. */
  void lift() {
    left().removeIf(item -> !item.entry.isOwn());
  }

  /** After an exception, so that a later dispatch or the way out decides what was not. */
  void restore() {
    done = 0;
    if (reading != null) {
      reading.close(); // No front end may be watching for the end.
      reading = null;
    }
  }

  /** The request's room for its body. It is kept here, since few requests have any. */
  BodyReading reading(Caller caller, HttpExchange exchange) {
    if (reading == null) {
      reading = new BodyReading(exchange, caller.sender());
    }
    return reading;
  }

  /** Whether this rule refuses the request because there was no room to read its body. */
  boolean hasLackedRoom(CompiledRule compiled) {
    return reading != null && reading.isRefusedBy(compiled);
  }

  /**
   * Applies the rules that are due, and returns whether there were any.
   *
   * @throws BadBodyException if an enforced rule needs a key from a body that cannot give it
   */
  boolean applyDue(Request request, boolean isCallerKnown, boolean ofBody, HttpExchange exchange) {
    boolean hasAny = false;
    Bounds bounds = ofBody ? bounds(exchange) : Bounds.NO_WAIT;
    for (int i = done; i < items.size(); i++) {
      Item item = items.get(i);
      RuleMatcher.Entry entry = item.entry;
      boolean isDue = (isCallerKnown || !entry.needsCaller()) && entry.needsBody() == ofBody;
      boolean isApplied = exchange.rules().has(entry.compiled(), exchange.rules().size());
      if (isDue || isApplied) {
        items.add(done++, items.remove(i));
      }
      if (isDue && !isApplied) {
        hasAny = true;
        apply(item, item.caller.seenAgain(request), bounds, exchange);
      }
    }
    return hasAny;
  }

  /** An upload is bounded by the enforced rules that have admitted it or that will read it. */
  private Bounds bounds(HttpExchange exchange) {
    List<CompiledRule> rules = new ArrayList<>(0);
    for (int i = done; i < items.size(); i++) {
      RuleMatcher.Entry entry = items.get(i).entry;
      if (entry.needsBody() && entry.compiled().mode != Mode.SHADOW) {
        rules.add(entry.compiled());
      }
    }
    if (rules.isEmpty() || exchange.wasAnsweredBefore()) {
      return Bounds.NO_WAIT;
    }
    exchange.allEnforced().forEach(admitted -> rules.add(admitted.compiled));
    return Bounds.of(rules);
  }

  private void apply(Item item, Caller caller, Bounds bounds, HttpExchange exchange) {
    if (item.entry.needsCaller() && exchange.isExempt(caller)) {
      return;
    }
    if (item.entry.needsBody()) {
      applyWithBody(item, caller, bounds, exchange);
    } else {
      RuleMatcher.apply(item.entry.compiled(), caller, item.named, exchange);
    }
  }

  private void applyWithBody(Item item, Caller caller, Bounds bounds, HttpExchange exchange) {
    CompiledRule compiled = item.entry.compiled();
    boolean isShadow = compiled.mode == Mode.SHADOW;
    int earlier = exchange.rules().size();
    BodyReading reading = reading(caller, exchange);
    reading.begin(caller, bounds, !isShadow);
    try {
      RuleMatcher.apply(compiled, caller, item.named, exchange);
      if (reading.isLacking() && exchange.rules().size() == earlier) {
        // Its match could not be told, and no client may escape a rule by using up its own room.
        RuleMatcher.apply(compiled, caller, firstOfRoute(compiled, caller), exchange);
      }
      // An answer that has been given is counted under the address instead.
      if (reading.isLacking() && !exchange.wasAnsweredBefore()) {
        reading.refuseFor(compiled);
      }
    } catch (BadBodyException bad) {
      if (!isShadow && !exchange.wasAnsweredBefore()) {
        throw bad;
      }
    } finally {
      reading.end();
    }
  }

  private static @Nullable CompiledCondition firstOfRoute(CompiledRule compiled, Caller caller) {
    return compiled.match.stream()
        .filter(condition -> CompiledCondition.anyFitsRoute(List.of(condition), caller))
        .findFirst()
        .orElse(null);
  }
}
