package dev.weir.rule.internal;

import static dev.weir.rule.internal.Preconditions.forbid;

import dev.weir.http.DegradationResponder;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import java.time.Duration;
import java.util.Optional;

/**
 * Marks a cache or a waiting room in a rule's fallback. These need the rule's state, so the engine
 * puts the real step in this one's place.
 */
public final class BuiltInStep implements DegradationResponder {
  public static final BuiltInStep CACHE = new BuiltInStep("cache", Duration.ZERO);
  public static final BuiltInStep SHARED_CACHE = new BuiltInStep("shared-cache", Duration.ZERO);

  private final String name;
  private final Duration longestWait;

  private BuiltInStep(String name, Duration longestWait) {
    this.name = name;
    this.longestWait = longestWait;
  }

  public static BuiltInStep waitingRoom(Duration longestWait) {
    forbid(
        longestWait.toSeconds() < 1 || longestWait.compareTo(Duration.ofDays(1)) > 0,
        "a waiting room's longest wait is from 1s to a day");
    return new BuiltInStep("waiting-room", longestWait);
  }

  public boolean isWaitingRoom() {
    return !longestWait.isZero();
  }

  public Duration longestWait() {
    return longestWait;
  }

  @Override
  public Optional<Reply> respond(Request request, Refusal refusal) {
    throw new IllegalStateException(name + " answers only as a step of a rule");
  }

  @Override
  public String name() {
    return name;
  }
}
