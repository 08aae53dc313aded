package dev.weir.engine;

import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Where one front end's requests are decided. */
public final class Gate {
  private final Store store;
  private final String attribute;
  private final Predicate<Request> isForProvider;

  private volatile Routes routes;

  Gate(Store store, String attribute, Predicate<Request> isForProvider, Routes routes) {
    this.store = store;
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
   * now gives nothing back, or wrong passwords would cost nothing.
   */
  public Passage decideAnswered(Request request, Handler handler) {
    passage(request, routes).keepCharges();
    return decideRest(request, handler);
  }

  private Passage decide(Request request, Handler handler, Predicate<Request> isEarly) {
    Routes routes = this.routes;
    Passage passage = passage(request, routes);
    passage.takeUpRules(routes.isProvider());
    if (handler == Handler.LIFTED) {
      return passage;
    }
    List<Demand> demands = routes.meet(request, handler, passage, isEarly);
    for (Demand unmet = unmet(demands); unmet != null; unmet = unmet(demands)) {
      Refusal refusal = unmet.refusal();
      Reply reply = unmet.answer(request, refusal);
      passage.answer(request, refusal, reply);
      if (!reply.proceeds()) {
        refund(passage.receipts());
        return passage;
      }
      demands.remove(unmet);
    }
    for (Demand demand : demands) {
      if (demand.mode() == Mode.SHADOW) {
        demand.guard.take(demand.charges);
      }
    }
    return passage;
  }

  /** The request's passage, if it has been decided before. */
  public @Nullable Passage find(Request request) {
    return request.attribute(attribute) instanceof Passage passage ? passage : null;
  }

  private Passage passage(Request request, Routes routes) {
    Passage passage = find(request);
    if (passage == null) {
      passage = new Passage(routes.settings().headers());
      request.setAttribute(attribute, passage);
    }
    return passage;
  }

  /** Charges all that is enforced and returns null, or nothing and returns the one to answer. */
  private @Nullable Demand unmet(List<Demand> demands) {
    Charge[] charges = Demand.NOTHING;
    for (Demand demand : demands) {
      if (demand.mode() == Mode.DEGRADE) {
        return demand;
      }
      if (demand.mode() == Mode.ENFORCE) {
        charges = concat(charges, demand.charges);
      }
    }
    if (charges.length == 0 || store.charge(charges)) {
      return null;
    }
    Demand slowest = null;
    for (Demand demand : demands) {
      if (demand.mode() == Mode.ENFORCE
          && (slowest == null || demand.retryIn() > slowest.retryIn())) {
        slowest = demand;
      }
    }
    return slowest;
  }

  private void refund(Charge[] receipts) {
    if (receipts.length > 0) {
      store.refund(receipts);
    }
  }

  static Charge[] concat(Charge[] first, Charge... second) {
    if (first.length == 0) {
      return second;
    }
    Charge[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }
}
