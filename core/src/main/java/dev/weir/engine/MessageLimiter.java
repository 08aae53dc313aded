package dev.weir.engine;

import dev.weir.breaker.Result;
import dev.weir.http.Refusal;
import dev.weir.rule.Mode;
import dev.weir.rule.internal.SocketRules;
import dev.weir.store.Store;
import dev.weir.wait.Waiting;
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
    for (AppliedRule demand : met) {
      if (demand instanceof HttpAppliedRule request && !request.isTwin) {
        parties.add(new Party(demand.compiled.live, demand.client, demand.label()));
      }
    }
    // Only now, since reading a label may throw, and the request must then still have its holds.
    for (AppliedRule demand : met) {
      if (demand.hold != null) {
        demand.hold.answered();
        holds.add(demand.hold);
        demand.hold = null;
      }
    }
  }

  /**
   * Takes one message through the {@code messages} limits and the bans of the handshake's rules, as
   * they are now. Returns null if it may pass. Safe from any thread.
   */
  public @Nullable Refusal message() {
    Store store = services.store.forOneRequest();
    AppliedRules enforced = AppliedRules.NONE;
    for (int i = 0; i < parties.size(); i++) {
      Party party = parties.get(i);
      CompiledRule compiled = party.rule.compiled();
      if (!limitsMessages(compiled)) {
        continue;
      }
      var demand = new MessageDemand(compiled, party.client, party.label);
      if (demand.mode() == Mode.SHADOW) {
        decide(AppliedRules.NONE.plus(demand), store);
      } else {
        enforced = enforced.plus(demand);
      }
    }
    AppliedRule unmet = enforced.isEmpty() ? null : decide(enforced, store);
    return unmet == null ? null : unmet.refusal();
  }

  private static boolean limitsMessages(CompiledRule compiled) {
    return !compiled.live.isRemoved
        && compiled.rule().mode() != Mode.OFF
        && !compiled.rule().messages().isEmpty();
  }

  private @Nullable AppliedRule decide(AppliedRules demands, Store store) {
    Waiting waiting = services.waiting;
    AppliedRule refused =
        demands.size() == 1
            ? demands.get(0).chargeAlone(store)
            : new Admission(waiting, store, demands, demands, new Deadline(waiting)).rate();
    AppliedRule unmet = demands.punish(refused, store);
    if (unmet != null) {
      unmet.count(false, null);
    } else {
      demands.forEach(demand -> demand.count(true, null));
    }
    return unmet;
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
    return parties.stream()
        .anyMatch(party -> SocketRules.needsConfigurator(party.rule.compiled().rule()));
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
    holds.forEach(hold -> hold.end(Result.NEUTRAL));
    afterEnd.run();
  }

  static final class MessageDemand extends AppliedRule {
    private final String label;

    MessageDemand(CompiledRule compiled, String client, String label) {
      super(compiled, compiled.rates().messages(), client, 1, 0);
      this.label = label;
    }

    @Override
    String label() {
      return label;
    }
  }
}
