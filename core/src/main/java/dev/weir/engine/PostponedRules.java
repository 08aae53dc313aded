package dev.weir.engine;

import static dev.weir.spi.RequestWithBody.UNSEARCHED_FORM;

import dev.weir.body.BadBodyException;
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

  /** The items that have been due, in case an exception undoes their decision. */
  private final List<Item> done = new ArrayList<>(2);

  void add(RuleMatcher.Entry entry, Caller caller, @Nullable CompiledCondition named) {
    caller.path(); // A forward may change it.
    items.add(new Item(entry, caller, named));
  }

  boolean isEmpty() {
    return items.isEmpty();
  }

  List<String> names() {
    return items.stream().map(item -> item.entry.compiled().rule().name()).distinct().toList();
  }

  /** For an endpoint to which no rule applies. A filter's own rules still do. */
  void lift() {
    items.removeIf(item -> !item.entry.isOwn());
  }

  /** After an exception, so that a later dispatch or the way out decides what was not. */
  void restore() {
    items.addAll(0, done);
    done.clear();
  }

  /**
   * Applies the rules that are due, and returns whether there were any.
   *
   * @throws BadBodyException if an enforced rule needs a key from a body that cannot give it
   */
  boolean applyDue(Request request, boolean isCallerKnown, boolean ofBody, HttpExchange exchange) {
    boolean hasAny = false;
    for (int i = 0; i < items.size(); i++) {
      Item item = items.get(i);
      RuleMatcher.Entry entry = item.entry;
      boolean isDue = (isCallerKnown || !entry.needsCaller()) && entry.needsBody() == ofBody;
      boolean isApplied = exchange.rules().has(entry.compiled(), exchange.rules().size());
      if (isDue || isApplied) {
        done.add(items.remove(i--));
      }
      if (isDue && !isApplied) {
        hasAny = true;
        apply(item, item.caller.seenAgain(request), exchange);
      }
    }
    return hasAny;
  }

  private static void apply(Item item, Caller caller, HttpExchange exchange) {
    CompiledRule compiled = item.entry.compiled();
    boolean isShadow = compiled.rule().mode() == Mode.SHADOW;
    Request request = caller.request();
    boolean clearsUnsearched = isShadow && !Boolean.TRUE.equals(request.attribute(UNSEARCHED_FORM));
    try {
      if (!item.entry.needsCaller() || !exchange.isExempt(caller)) {
        RuleMatcher.apply(compiled, caller, item.named, exchange);
      }
    } catch (BadBodyException bad) {
      if (!isShadow && !exchange.wasAnsweredBefore()) {
        throw bad;
      }
    }
    if (clearsUnsearched && request.attribute(UNSEARCHED_FORM) != null) {
      request.setAttribute(UNSEARCHED_FORM, false); // It would lead to a 413.
    }
  }
}
