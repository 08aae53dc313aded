package dev.weir.engine;

import dev.weir.breaker.CallResult;
import dev.weir.http.Refusal;
import dev.weir.rule.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connection that outlasts its handshake: it keeps that request's slots, and sends messages. */
public final class MessageLimiter {
  /** The request is gone by the first message, so what is needed of it is kept. */
  private record Party(LiveRule rule, String client, String label) {}

  private enum State {
    ANSWERED,
    OPEN,
    ENDED
  }

  private static final long SECONDS_TO_OPEN = 5;

  private final Services services;
  private final List<Party> parties = new ArrayList<>(1);
  private final List<HeldResources> holds = new ArrayList<>(1);
  private State state = State.ANSWERED;
  private @Nullable Future<?> expiry;
  private volatile Runnable afterEnd = () -> {};

  MessageLimiter(List<AppliedRule> met, Services services) {
    this.services = services;
    for (AppliedRule rule : met) {
      if (rule instanceof HttpAppliedRule request && !request.isExtraKey) {
        parties.add(new Party(rule.compiled.live, rule.client, rule.label()));
      }
    }
    // Only now, since reading a label may throw, and the request must then still have its holds.
    for (AppliedRule rule : met) {
      if (rule.held != null) {
        rule.held.answered();
        holds.add(rule.held);
        rule.held = null;
      }
    }
  }

  /**
   * Takes one message through the {@code messages} limits and the bans of the handshake's rules, as
   * they are now. Returns null if it may pass. Safe from any thread.
   */
  public @Nullable Refusal message() {
    var admission = new Admission(services, Stage.CHARGE_ONLY);
    for (int i = 0; i < parties.size(); i++) {
      Party party = parties.get(i);
      CompiledRule compiled = party.rule.compiled();
      if (limitsMessages(compiled)) {
        admission.add(new AppliedToMessage(compiled, party.client, party.label));
      }
    }
    AppliedRule refused = Pipeline.run(admission);
    if (refused != null) {
      return refused.refusal();
    }
    admission.countAllowed();
    return null;
  }

  private static boolean limitsMessages(CompiledRule compiled) {
    return !compiled.live.isRemoved
        && compiled.rule().mode() != Mode.OFF
        && !compiled.rule().messages().isEmpty();
  }

  /** The names of the rules that limit its messages or keep a slot for it. */
  public List<String> rules() {
    return parties.stream()
        .map(party -> party.rule.compiled())
        .filter(
            compiled ->
                limitsMessages(compiled)
                    || compiled.components.bulkhead != null
                    || compiled.components.leases != null)
        .map(compiled -> compiled.rule().name())
        .toList();
  }

  /** Whether a rule forbids a socket whose messages and close Weir does not see. */
  public boolean needsConfigurator() {
    return parties.stream().anyMatch(party -> party.rule.compiled().rule().needsConfigurator());
  }

  /** Nobody is told of an upgrade that fails once it is answered, so the socket has a deadline. */
  public synchronized void endUnlessOpened() {
    if (state == State.ANSWERED) {
      try {
        expiry = services.timeouts().schedule(this::expire, SECONDS_TO_OPEN, TimeUnit.SECONDS);
      } catch (RejectedExecutionException e) {
        // Weir has been closed.
      }
    }
  }

  private void expire() {
    if (advance(State.ANSWERED, State.ENDED)) {
      letGo();
    }
  }

  /** Says that the socket is open. Returns false if that comes too late. */
  public boolean open() {
    return advance(State.ANSWERED, State.OPEN);
  }

  /** Sets the one action that follows the end. */
  public void onEnd(Runnable action) {
    afterEnd = action;
  }

  /** Gives the slots back. Safe from any thread; only the first call counts. */
  public void end() {
    if (advance(State.ANSWERED, State.ENDED) || advance(State.OPEN, State.ENDED)) {
      letGo();
    }
  }

  private synchronized boolean advance(State from, State to) {
    if (state != from) {
      return false;
    }
    state = to;
    if (expiry != null) {
      expiry.cancel(false);
      expiry = null;
    }
    return true;
  }

  private void letGo() {
    holds.forEach(held -> held.end(CallResult.NEUTRAL));
    afterEnd.run();
  }

  static final class AppliedToMessage extends AppliedRule {
    private final String label;

    AppliedToMessage(CompiledRule compiled, String client, String label) {
      super(compiled, compiled.rates().messages(), client, 1, 0);
      this.label = label;
    }

    @Override
    String label() {
      return label;
    }
  }
}
