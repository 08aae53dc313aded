package dev.weir.model;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One request or Java call, and what has become of it. Times are in microseconds. */
final class Attempt {
  enum Kind {
    REQUEST,
    CALL,
    ACQUIRE
  }

  /** What the application does when it is reached. */
  enum Handler {
    ANSWERS,
    THROWS,
    THROWS_ERROR,
    GOES_ASYNC
  }

  enum State {
    DECIDING,
    REFUSED,
    /** Something threw before the application was reached. */
    BROKEN,
    IN_FLIGHT,
    ENDED
  }

  /**
   * What is sent.
   *
   * @param target a request's path, or a call's rule
   * @param status what the application answers
   * @param fault which of Weir's calls to the container throws; 0 for none, -1 for the body's
   */
  record Input(
      Kind kind,
      String target,
      String caller,
      String plan,
      int cost,
      Handler handler,
      int status,
      int fault) {}

  final Node node;
  final Input input;
  final long arrived;

  /** The rules that apply, as the node had them at the arrival. */
  final List<RuleSpec> rules;

  /** Those that were not enforced for all the time that it was being decided. */
  final List<String> lifted = new ArrayList<>();

  /** Ends an asynchronous request or call; with true, by a failure. */
  final CompletableFuture<Boolean> finish = new CompletableFuture<>();

  volatile State state = State.DECIDING;
  volatile boolean hasFailed;
  volatile int status;
  volatile Long retryAfter;
  volatile Long remaining;

  boolean hasWaited;
  long decided = Long.MAX_VALUE;
  long ended = Long.MAX_VALUE;

  Attempt(Node node, Input input, long arrived) {
    this.node = node;
    this.input = input;
    this.arrived = arrived;
    this.rules = node.rules().stream().filter(this::meets).toList();
  }

  private boolean meets(RuleSpec rule) {
    return !rule.isOff()
        && (input.kind == Kind.REQUEST
            ? rule.keys().matches(input.target)
            : rule.name().equals(input.target));
  }

  RuleSpec rule(String name) {
    return rules.stream().filter(rule -> rule.name().equals(name)).findAny().orElse(null);
  }

  String client(RuleSpec rule) {
    return rule.keys().client(input.caller);
  }

  long cost(RuleSpec rule) {
    boolean isOwn =
        input.kind == Kind.ACQUIRE || (input.kind == Kind.REQUEST && rule.keys().hasCost());
    return isOwn ? input.cost : 1;
  }

  boolean isAdmitted() {
    return state == State.IN_FLIGHT || state == State.ENDED;
  }

  boolean borrows(RuleSpec rule) {
    return input.kind == Kind.REQUEST && rule.keys().counts();
  }

  @Override
  public String toString() {
    return input + " on " + node + ": " + state + " " + status + ", Retry-After " + retryAfter;
  }
}
