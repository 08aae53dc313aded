package dev.weir.engine;

import dev.weir.cache.Cache;
import dev.weir.concurrency.Finishing;
import dev.weir.fallback.Fallback;
import dev.weir.http.BadBody;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rule.Mode;
import dev.weir.store.Store;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Where one front end's requests are decided. */
public final class Gate {
  final Services services;

  private final String attribute;
  private final Predicate<Request> isForProvider;
  private volatile Routes routes;

  Gate(Services services, String attribute, Predicate<Request> isForProvider, Routes routes) {
    this.services = services;
    this.attribute = attribute;
    this.isForProvider = isForProvider;
    this.routes = routes;
  }

  void use(Routes routes) {
    this.routes = routes;
  }

  void add(Guard guard) {
    routes.add(guard);
  }

  /** Whether a request that a filter sees is on its way to the JAX-RS provider. */
  public boolean isForProvider(Request request) {
    return isForProvider.test(request);
  }

  /**
   * Takes a request through the rules that it has not met on an earlier dispatch or gate, less
   * those that it will meet at the provider.
   */
  public Passage decide(Request request) {
    return decide(request, Handler.PLAIN, isForProvider);
  }

  /** Takes a request through the rules that read no identity, and leaves the others. */
  public Passage decideAnonymous(Request request, Handler handler) {
    return decide(request, handler, any -> true);
  }

  /** Takes a request through all rules that it has not met. */
  public Passage decideRest(Request request, Handler handler) {
    return decide(request, handler, any -> false);
  }

  /**
   * As {@link #decideRest}, for a request that the application has answered on the way. A refusal
   * now gives nothing back, or wrong passwords would cost nothing. It neither waits nor holds a
   * slot.
   */
  public Passage decideAnswered(Request request, Handler handler) {
    passage(request, routes).answered();
    return decideRest(request, handler);
  }

  /** The request path: match and identify, admit or fall back, and hand over to the application. */
  private Passage decide(Request request, Handler handler, Predicate<Request> isEarly) {
    Routes routes = this.routes;
    Passage passage = passage(request, routes);
    passage.takeUpRules(routes.isProvider());
    if (handler == Handler.LIFTED) {
      return passage;
    }
    int earlier = passage.demands().size();
    try {
      meet(routes.meet(request, handler, passage, isEarly), request, passage);
    } catch (Throwable e) {
      passage.abandon(earlier); // No front end watches for the end yet.
      throw e;
    }
    return passage;
  }

  private void meet(Routes.Meeting meeting, Request request, Passage passage) {
    try {
      do {
        if (!admitOrUndo(meeting.demands, request, passage)) {
          return;
        }
      } while (meeting.goOnToBody());
    } catch (BadBody bad) {
      // No rule has refused, so what the others have charged stays, and bounds such requests.
      passage.answer(request, null, Fallback.answer(bad));
      meeting.demands.forEach(Demand::countNever);
    }
    passage.goOn(request);
  }

  private boolean admitOrUndo(Demands met, Request request, Passage passage) {
    boolean goesOn = false;
    try {
      goesOn = admit(met, request, passage);
      return goesOn;
    } finally {
      if (goesOn) {
        passage.markAdmitted();
      } else {
        passage.undo();
      }
    }
  }

  /** Says whether the request goes on: met, or degraded by {@code proceed}. */
  private boolean admit(Demands met, Request request, Passage passage) {
    Demands shadows = met.where(demand -> demand.mode() == Mode.SHADOW);
    Demands left = shadows.isEmpty() ? met : met.where(demand -> demand.mode() != Mode.SHADOW);
    for (Demand unmet; (unmet = attempt(left, passage.demands(), passage)) != null; ) {
      if (!answer((RequestDemand) unmet, request, passage).proceeds()) {
        return false;
      }
      Guard degraded = unmet.guard;
      left.where(demand -> demand.guard == degraded).forEach(Demand::countNever);
      left = left.where(demand -> demand.guard != degraded);
    }
    for (int i = 0; i < shadows.size(); i++) {
      Demands apart = Demands.NONE.plus(shadows.get(i));
      if (attempt(apart, apart, passage) != null) {
        shadows.get(i).count(false, null);
      }
    }
    return true;
  }

  /** Meets all of the demands and returns null; or none, and returns the one that answers. */
  private @Nullable Demand attempt(Demands demands, Demands all, Passage passage) {
    if (all.isEmpty()) {
      return null;
    }
    Demand unmet = attemptOnce(demands, all, passage);
    if (unmet instanceof RequestDemand first && first.mayFitSoon() && !passage.isAnswered()) {
      unmet = attemptAgain(first, demands, all, passage);
    }
    return demands.punish(unmet, passage.store);
  }

  private @Nullable Demand attemptOnce(Demands demands, Demands all, Passage passage) {
    Store store = passage.store;
    if (all.size() == 1 && demands.size() == 1 && demands.get(0).guard.hasOnlyLimits) {
      return demands.get(0).chargeAlone(store); // the usual request
    }
    var admission = new Admission(services.waiting, store, demands, all, passage.deadline());
    return passage.isAnswered() ? admission.permit() : admission.admit();
  }

  /** Keeps trying while the client's request before this one is {@link Finishing}. */
  private @Nullable Demand attemptAgain(
      RequestDemand first, Demands demands, Demands all, Passage passage) {
    Finishing finishing = Objects.requireNonNull(first.guard.protections.finishing);
    Demand unmet = first;
    try (Finishing.Wait wait = finishing.beginWait(first.client, first.meetsMark())) {
      while (wait != null
          && unmet instanceof RequestDemand latest
          && latest.mayFitSoon()
          && wait.pause()) {
        passage.renewStoreTimeout();
        unmet = attemptOnce(demands, all, passage);
      }
    }
    return unmet;
  }

  private static Reply answer(RequestDemand unmet, Request request, Passage passage) {
    Refusal refusal = unmet.refusal();
    Reply reply = unmet.answer(refusal, passage);
    passage.answer(request, refusal, reply);
    unmet.count(false, reply.header(Fallback.HEADER));
    return reply;
  }

  /** The request's passage, if it has been decided before. */
  public @Nullable Passage find(Request request) {
    return request.attribute(attribute) instanceof Passage passage ? passage : null;
  }

  private Passage passage(Request request, Routes routes) {
    Passage passage = find(request);
    if (passage == null) {
      passage = new Passage(routes.settings().headers(), services);
      request.setAttribute(attribute, passage);
      // Whatever rules it meets, a write makes cached responses untrue.
      Cache.Write write = services.cache.write(request);
      if (write != null) {
        // Both before its client has the answer, and at its end, as it may work on until then.
        passage.write = write.mayHaveEntries() ? write::hear : null;
        passage.onEnd(outcome -> write.hear(outcome.status()));
      }
    }
    return passage;
  }
}
