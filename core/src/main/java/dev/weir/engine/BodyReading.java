package dev.weir.engine;

import dev.weir.body.BodyRoom;
import dev.weir.concurrency.BodyBudget;
import dev.weir.concurrency.BodyBudget.Claim;
import dev.weir.concurrency.Bulkhead;
import dev.weir.concurrency.SharedRoom;
import dev.weir.rule.internal.Caller;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one request has of the {@link BodyBudget}. Each rule that may read the body, and {@code
 * exempt}, looks at the request between {@link #begin} and {@link #end}. Only the memory for the
 * body itself is held beyond that, until the request ends.
 *
 * <p>A request that has to wait, for its client or for room, gives up its slots. The pipeline's
 * next run takes them again.
 */
final class BodyReading implements BodyRoom {
  /** Those ahead wait for no client, so only a processor that is overloaded makes this pass. */
  private static final long SEARCH_WAIT_MICROS = 5_000_000;

  /**
   * What the rules of a request say of its upload.
   *
   * @param uploads those of each rule with a bulkhead
   * @param longestWait for room, in microseconds
   */
  record Bounds(List<SharedRoom> uploads, long longestWait) {
    /** For where no rule could refuse the request, which is then not held up either. */
    static final Bounds NO_WAIT = new Bounds(List.of(), 0);

    static final Bounds SHORT_WAIT = new Bounds(List.of(), BodyBudget.PROMPT_MICROS);

    static Bounds of(List<CompiledRule> rules) {
      List<SharedRoom> uploads = new ArrayList<>(1);
      long longestWait = BodyBudget.PROMPT_MICROS;
      for (CompiledRule rule : rules) {
        Bulkhead bulkhead = rule.components.bulkhead;
        if (bulkhead != null && !uploads.contains(bulkhead.uploads)) {
          uploads.add(bulkhead.uploads);
        }
        longestWait = Math.max(longestWait, rule.longestWait);
      }
      return new Bounds(uploads, longestWait);
    }
  }

  private final HttpExchange exchange;
  private final BodyBudget budget;
  private final String sender;
  private final Claim buffer;
  private final Claim search;
  private @Nullable Claim upload;
  private Bounds bounds = Bounds.NO_WAIT;
  private List<CompiledRule> refusing = List.of();
  private long waited;
  private boolean isDeciding;
  private boolean isEnforced;
  private boolean isLacking;
  private boolean hasGivenUp;
  private boolean isEndWatched;

  BodyReading(HttpExchange exchange, String sender) {
    this.exchange = exchange;
    this.budget = exchange.services.bodies;
    this.sender = sender;
    this.buffer = budget.buffer(sender);
    this.search = budget.search(sender);
  }

  void begin(Caller caller, Bounds bounds, boolean isEnforced) {
    caller.request().setAttribute(ATTRIBUTE, this);
    this.bounds = bounds;
    this.isEnforced = isEnforced;
    isDeciding = true;
    isLacking = false;
  }

  void end() {
    isDeciding = false;
    search.trySet(0);
    if (!isEndWatched && (buffer.amount() > 0 || isLacking)) {
      isEndWatched = true;
      exchange.tracker().onEnd(outcome -> close());
    }
  }

  void close() {
    buffer.close();
  }

  /** Whether a search since {@link #begin} has found no room. */
  boolean isLacking() {
    return isLacking;
  }

  /** Notes that this rule is to refuse the request for that. */
  void refuseFor(CompiledRule rule) {
    refusing = new ArrayList<>(refusing);
    refusing.add(rule);
  }

  boolean isRefusedBy(CompiledRule rule) {
    return refusing.contains(rule);
  }

  @Override
  public boolean hold(long bytes) {
    long amount = budget.toHold(bytes);
    if (amount <= buffer.amount()) {
      return buffer.trySet(amount);
    }
    if (!isDeciding) {
      // The application has asked for a large form, and keeps its slots.
      return !isEndWatched || buffer.await(amount, BodyBudget.PROMPT_MICROS);
    }
    if (hasGivenUp) {
      return false;
    }
    if (buffer.trySet(amount)) {
      return true;
    }
    endWait(); // Those who have the memory may be waiting for this place.
    return await(buffer, amount, bounds.longestWait);
  }

  @Override
  public boolean beginWait() {
    if (upload != null || !isDeciding) {
      return true;
    }
    Claim place = budget.upload(sender, bounds.uploads);
    if (!await(place, 1, bounds.longestWait)) {
      return false;
    }
    upload = place;
    return true;
  }

  @Override
  public void endWait() {
    if (upload != null) {
      upload.close();
      upload = null;
    }
  }

  @Override
  public boolean search(long bytes) {
    long amount = budget.toSearch(bytes);
    if (!isDeciding || amount <= search.amount() || search.trySet(amount)) {
      return true;
    }
    search.trySet(0); // or two that each hold a part would wait for each other
    return await(search, amount, bounds.longestWait == 0 ? 0 : waited + SEARCH_WAIT_MICROS);
  }

  /** All waits for room count together, and after one in vain the request asks for no more. */
  private boolean await(Claim claim, long amount, long longestWait) {
    if (hasGivenUp) {
      return false;
    }
    exchange.rules().releaseForWait();
    long began = exchange.services.waiters.now();
    boolean isGranted = claim.await(amount, longestWait - waited);
    waited += exchange.services.waiters.now() - began;
    hasGivenUp = !isGranted && longestWait > 0;
    return isGranted;
  }

  @Override
  public void noteLack() {
    isLacking = true;
  }

  @Override
  public boolean isEnforced() {
    return isEnforced;
  }
}
