package dev.weir.engine;

import dev.weir.breaker.Result;
import dev.weir.http.Refusal;
import dev.weir.rule.Mode;
import dev.weir.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A connection that outlasts its handshake: it keeps that request's slots, and sends messages. */
public final class Conversation {
  /** The request is gone by the first message, so what is needed of it is kept. */
  private record Party(LiveRule rule, String client, String label) {}

  private final Services services;
  private final List<Party> parties = new ArrayList<>(1);
  private final List<Hold> holds = new ArrayList<>(1);
  private final AtomicBoolean hasEnded = new AtomicBoolean();

  Conversation(List<Demand> met, Services services) {
    this.services = services;
    for (Demand demand : met) {
      if (demand instanceof RequestDemand request && !request.isTwin) {
        parties.add(new Party(demand.guard.live, demand.client, demand.label()));
      }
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
    List<Demand> demands = new ArrayList<>(parties.size());
    Store store = services.store.forOneRequest();
    for (Party party : parties) {
      Guard guard = party.rule.guard();
      Mode mode = guard.rule().mode();
      if (mode == Mode.OFF || guard.rule().messages().isEmpty()) {
        continue;
      }
      var demand = new MessageDemand(guard, party.client, party.label);
      if (mode == Mode.SHADOW) {
        decide(List.of(demand), store);
      } else {
        demands.add(demand);
      }
    }
    Demand unmet = demands.isEmpty() ? null : decide(demands, store);
    return unmet == null ? null : unmet.refusal();
  }

  private @Nullable Demand decide(List<Demand> demands, Store store) {
    var deadline = new Deadline(services.waiting);
    var admission = new Admission(services.waiting, store, demands, demands, deadline);
    Demand unmet = admission.punish(admission.rate());
    if (unmet != null) {
      unmet.count(false, null);
    } else {
      demands.forEach(demand -> demand.count(true, null));
    }
    return unmet;
  }

  /** Gives the slots back. Safe from any thread; only the first call counts. */
  public void end() {
    if (!hasEnded.getAndSet(true)) {
      holds.forEach(hold -> hold.end(Result.NEUTRAL));
    }
  }

  static final class MessageDemand extends Demand {
    private final String label;

    MessageDemand(Guard guard, String client, String label) {
      super(guard, guard.rates().messages(), client, 1, 0);
      this.label = label;
    }

    @Override
    String label() {
      return label;
    }
  }
}
